"""Votes, transcripts, reviews, reports, and who gets what next."""
