"""A workspace's runs and labels: their store, a person's review of them, and the demo's."""
