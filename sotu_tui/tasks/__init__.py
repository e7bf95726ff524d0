"""AI tasks: registry, providers, fallbacks, guards, the run store and feedback."""
