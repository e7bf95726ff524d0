"""Decoding, tables, JSON, and atomic, locked writes."""
