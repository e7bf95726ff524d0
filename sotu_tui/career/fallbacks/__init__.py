"""What each task answers with no model: deterministic extraction that cites its input."""
