"""Datasets out and in."""
