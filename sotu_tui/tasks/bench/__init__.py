"""The benchmark: golden cases through the real pipeline, in each context scenario."""
