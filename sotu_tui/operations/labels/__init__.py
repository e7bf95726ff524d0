"""Labelling: the queue of turns, their candidates, and writing labels into the user's own gold file."""
