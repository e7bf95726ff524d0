"""Human feedback on runs and on memory evidence: labels, their review, summaries and exchange."""
