"""One at a time, across all of a site's machines."""

import zlib
from collections.abc import Iterator
from contextlib import closing, contextmanager

from django.conf import settings
from django.db import connections
from filelock import FileLock


@contextmanager
def alone(task: str) -> Iterator[None]:
    """Wait for a lock that ends with this process, however that ends."""
    if connections["default"].vendor == "sqlite":
        with FileLock(settings.RIMAY_DATA / f"{task}.lock"):
            yield
    else:
        with closing(connections.create_connection("default")) as own:
            own.cursor().execute("SELECT pg_advisory_lock(%s)", [zlib.crc32(task.encode())])
            yield
