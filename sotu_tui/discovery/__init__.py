"""The tool catalog, its readers, and the ranking policy."""
