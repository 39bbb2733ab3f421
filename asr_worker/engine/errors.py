"""The error that a missing or unusable model raises."""

from speech.errors import InputError


class ModelError(InputError):
    """The model cannot be downloaded, read or run. The message says why."""
