"""Importing logs, diagnosing them, and exporting their turns."""
