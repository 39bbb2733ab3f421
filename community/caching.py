"""Public totals that a large site cannot afford to count for every visitor."""

import time
from collections.abc import Callable

from django.core.cache import cache

_SLOW_SECONDS = 0.03


def totals(name: str, count: Callable[[], dict[str, int]]) -> dict[str, int]:
    """Count or, where that is slow, reuse the result for a hundred times as long as it took."""
    known: dict[str, int] | None = cache.get(name)
    if known is None:
        started = time.monotonic()
        known = count()
        if (seconds := time.monotonic() - started) > _SLOW_SECONDS:
            cache.set(name, known, 100 * seconds)
    return known
