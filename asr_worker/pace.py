"""How fast the workers draft, and how long the backlog will take them."""

import time
from dataclasses import dataclass
from datetime import timedelta
from uuid import uuid4

from django.db.models import Count, F, Sum
from django.utils import timezone

from asr_worker import work
from asr_worker.models import Drafter, DraftingModel

_REPORT_SECONDS = 3
_REMEMBERED_SECONDS = 120
_AT_WORK = timedelta(seconds=30)


class Meter:
    """One worker's speed while it works. The time between its shifts does not count."""

    def __init__(self) -> None:
        self.process, self.heard, self.spent = uuid4(), 0.0, 0.0
        self.counted_at = self.reported_at = 0.0

    def resume(self) -> None:
        self.counted_at, self.reported_at = time.monotonic(), 0.0

    def count(self, audio_ms: int, route: str) -> None:
        now = time.monotonic()
        kept = max(0, 1 - (now - self.counted_at) / _REMEMBERED_SECONDS)
        self.heard = kept * self.heard + audio_ms / 1000
        self.spent, self.counted_at = kept * self.spent + now - self.counted_at, now
        if now - self.reported_at > _REPORT_SECONDS:
            self.report(route)

    def report(self, route: str) -> None:
        if self.heard:
            self.reported_at, now = time.monotonic(), timezone.now()
            said = {"route": route, "speed": self.heard / self.spent, "seen_at": now}
            Drafter.objects.update_or_create(process=self.process, defaults=said)
            Drafter.objects.filter(seen_at__lt=now - _AT_WORK).delete()


@dataclass(frozen=True)
class Backlog:
    """`speed` and `routes` are of the workers that drafted last, and `workers` are at it now."""

    segments: int
    audio_ms: int
    speed: float | None
    routes: list[str]
    workers: int
    remaining_ms: int | None


def backlog(model: DraftingModel) -> Backlog:
    totals = work.waiting(model).aggregate(
        segments=Count("pk"), audio_ms=Sum(F("end_ms") - F("start_ms"), default=0)
    )
    drafters = list(Drafter.objects.all())
    speed = sum(each.speed for each in drafters)
    workers = sum(timezone.now() - each.seen_at < _AT_WORK for each in drafters)
    return Backlog(
        **totals,
        speed=round(speed, 1) if drafters else None,
        routes=sorted({each.route for each in drafters}),
        workers=workers,
        remaining_ms=round(totals["audio_ms"] / speed) if workers else None,
    )
