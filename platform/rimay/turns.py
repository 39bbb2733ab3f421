"""A web process works on one request at a time. Its other threads only wait for slow phones.

Threads that compute together slow the one that holds the database, and a queue then feeds itself.
"""

import threading
from collections.abc import Callable

from django.conf import settings
from django.http import HttpRequest, HttpResponse, HttpResponseBase, UnreadablePostError

# The next request starts after this long, even if the one before has not ended.
TURN_SECONDS = 0.4


class TurnMiddleware:
    def __init__(self, respond: Callable[[HttpRequest], HttpResponseBase]) -> None:
        self.respond, self.door, self.ended = respond, threading.Lock(), threading.Event()
        self.ended.set()

    def __call__(self, request: HttpRequest) -> HttpResponseBase:
        length = str(request.META.get("CONTENT_LENGTH"))
        if length.isdecimal() and int(length) <= settings.DATA_UPLOAD_MAX_MEMORY_SIZE:
            try:
                request.body  # noqa: B018
            except UnreadablePostError:
                return HttpResponse(status=408)
        with self.door:
            self.ended.wait(TURN_SECONDS)
            ended = self.ended = threading.Event()
        try:
            return self.respond(request)
        finally:
            ended.set()
