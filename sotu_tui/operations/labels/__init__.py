"""Writing labels into the user's own gold file."""
