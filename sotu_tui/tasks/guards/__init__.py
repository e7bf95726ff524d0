"""The checks between an answer and the output."""
