"""The career product: résumé and posting rules, analysis, the profile, and the sixteen AI tasks."""
