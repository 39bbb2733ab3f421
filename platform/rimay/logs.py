"""Logs that name nobody: an address can hold a card's code, and an error's text anyone's words."""

import logging
import traceback
from typing import Any


def route_of(request: Any) -> str:
    match = getattr(request, "resolver_match", None)
    return f"/{match.route}" if match else "other"


def _trace(error: BaseException | None, seen: tuple[BaseException, ...] = ()) -> str:
    if error is None or error in seen:
        return ""
    frames = "".join(traceback.format_tb(error.__traceback__))
    why = f": {error.strerror}" if isinstance(error, OSError) and error.strerror else ""
    name = f"{type(error).__module__}.{type(error).__name__}".removeprefix("builtins.")
    earlier = _trace(error.__cause__ or error.__context__, (*seen, error))
    return f"{earlier}\nTraceback (most recent call last):\n{frames}{name}{why}"


class Formatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        message = record.getMessage()
        if request := getattr(record, "request", None):
            status = getattr(record, "status_code", "")
            message = f"{status} {getattr(request, 'method', '')} {route_of(request)}"
        elif record.name == "celery.app.trace" and record.exc_info:
            message = "A task failed"
        trace = _trace(record.exc_info[1]) if record.exc_info else ""
        return f"{self.formatTime(record)} {record.levelname} {record.name}: {message}{trace}"
