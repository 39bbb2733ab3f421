"""Machine drafts, and the models that write them."""
