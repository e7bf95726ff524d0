"""Local embedding and reranking models, for the `hybrid` ranker."""
