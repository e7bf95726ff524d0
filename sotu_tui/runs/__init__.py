"""The run store: private traces of AI task runs, in SQLite."""
