"""English and Portuguese prose, read by rules: its sentences, denials and lengths of time."""
