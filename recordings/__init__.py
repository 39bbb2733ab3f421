"""Prompts, takes, segments, upload and playback."""
