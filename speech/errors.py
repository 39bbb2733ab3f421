"""The error that bad input raises."""


class InputError(Exception):
    """Input that cannot be used. The message names the cause.

    `code` and `details` let a page say the same thing in the reader's language.
    """

    def __init__(self, message: str, code: str = "", **details: object) -> None:
        super().__init__(message)
        self.code = code
        self.details = details
