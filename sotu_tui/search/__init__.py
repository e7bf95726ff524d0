"""Text analysis, the index and score breakdowns. Knows nothing of tools or memories."""
