"""Small models that weigh what the rules find. `python -m evals.training` fits them."""
