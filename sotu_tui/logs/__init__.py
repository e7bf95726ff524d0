"""Agents' logs: readers of each format, and the store of the turns in them."""
