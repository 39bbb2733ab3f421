"""The error that a business rule raises."""

from speech.errors import InputError


class RefusedError(InputError):
    """A rule says no. The message is translated, and tells the person what to do next."""

    def __init__(self, message: str, code: str, status: int = 400) -> None:
        super().__init__(message, code)
        self.status = status
