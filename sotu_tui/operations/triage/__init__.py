"""A report's failures: listed, replayed, marked and exported."""
