"""The sixteen built-in tasks."""
