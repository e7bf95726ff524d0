"""Career memory: items, store, identity, evidence ranking, profile and analysis."""
