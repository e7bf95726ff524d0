"""Discover: what is offered for a query, and why."""
