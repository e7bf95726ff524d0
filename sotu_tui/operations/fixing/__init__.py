"""Trying edits: proposals, their measured effect, and tuning."""
