"""Each format of a release, written from its manifest alone."""
