"""Gold queries, metrics, diagnosis, statistics, reports and gates."""
