"""A coordinator's training run, from the site's own data to a new drafting model."""
