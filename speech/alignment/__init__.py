"""Find the lines of a text in a long recording, by what a model heard in it."""
