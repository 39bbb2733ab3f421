"""The error that a business rule raises."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.forms import BaseForm

from speech.errors import InputError


class RefusedError(InputError):
    """A rule says no. The message is translated, and tells the person what to do next."""

    def __init__(self, message: str, code: str, status: int = 400) -> None:
        super().__init__(message, code)
        self.status = status


@contextmanager
def shown_in(form: BaseForm, field: str | None = None) -> Iterator[None]:
    """Turn a refusal into an error of the form, so that what was typed is not lost."""
    try:
        yield
    except RefusedError as refusal:
        form.add_error(field, str(refusal))
