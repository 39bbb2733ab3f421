"""A whole site in one file, and the check that a site is whole."""
