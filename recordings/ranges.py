"""File responses that honour Range: Safari needs it to play, and a download to resume."""

import os
import re
from collections.abc import Iterator
from typing import IO

from django.http import HttpRequest, HttpResponse, HttpResponseBase, StreamingHttpResponse
from django.utils.cache import get_conditional_response

_CHUNK = 256 * 1024


class _Slice:
    def __init__(self, file: IO[bytes], start: int, stop: int) -> None:
        self.file, self.start, self.stop = file, start, stop
        self.close = file.close

    def __iter__(self) -> Iterator[bytes]:
        self.file.seek(self.start)
        for position in range(self.start, self.stop, _CHUNK):
            yield self.file.read(min(_CHUNK, self.stop - position))


def _asked_range(request: HttpRequest, size: int, etag: str) -> tuple[int, int] | None:
    asked = re.fullmatch(r"bytes=(\d{0,18})-(\d{0,18})", request.headers.get("Range", ""))
    if not asked or not any(asked.groups()) or request.headers.get("If-Range", etag) != etag:
        return None
    first, last = asked.groups()
    if not first:
        return max(size - int(last), 0), size
    return int(first), min(int(last) + 1, size) if last else size


def ranged_response(
    request: HttpRequest, file: IO[bytes], content_type: str, version: str
) -> HttpResponseBase:
    """Send a file, or the part that was asked for. `version` changes whenever its bytes do."""
    size, etag = file.seek(0, os.SEEK_END), f'"{version}"'
    asked = _asked_range(request, size, etag)
    start, stop = asked or (0, size)
    response: HttpResponseBase | None = get_conditional_response(request, etag=etag)
    if response is None and asked and start >= stop:
        response = HttpResponse(status=416, headers={"Content-Range": f"bytes */{size}"})
    if response is None:
        response = StreamingHttpResponse(
            _Slice(file, start, start if request.method == "HEAD" else stop),
            content_type,
            status=206 if asked else 200,
        )
        response["Content-Length"] = stop - start
        if asked:
            response["Content-Range"] = f"bytes {start}-{stop - 1}/{size}"
    else:
        file.close()
    response["Accept-Ranges"] = "bytes"
    response["ETag"] = etag
    return response
