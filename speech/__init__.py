"""Spelling, audio, corpus tables and error rates, in plain Python with no Django or torch."""
