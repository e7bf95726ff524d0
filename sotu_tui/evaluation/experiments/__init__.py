"""Evaluation-only experiments. Nothing here can reach a live ranking."""
