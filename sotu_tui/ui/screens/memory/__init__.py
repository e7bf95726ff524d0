"""The Memory screen: evidence and its breakdown, weights, and the analysis of a job."""
