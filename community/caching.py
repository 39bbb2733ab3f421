"""Public totals that a large site cannot afford to count for every visitor."""

import time
from collections.abc import Callable

from django.core.cache import cache

_SLOW_SECONDS = 0.03


def good_until(started: float) -> float:
    """A slow result may be reused for a hundred times as long as it took to make."""
    now = time.monotonic()
    return now + 100 * (now - started) if now - started > _SLOW_SECONDS else started


def totals(name: str, count: Callable[[], dict[str, int]]) -> dict[str, int]:
    known: dict[str, int] | None = cache.get(name)
    if known is None:
        started = time.monotonic()
        known = count()
        if (seconds := good_until(started) - time.monotonic()) > 0:
            cache.set(name, known, seconds)
    return known
