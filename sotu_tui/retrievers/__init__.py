"""The ranking interface, confidence, and adapters for users' own systems."""
