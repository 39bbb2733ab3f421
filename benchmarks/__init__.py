"""Measurements. Run one with `.venv/bin/python -m benchmarks.NAME`; docs/figures.md has results."""
