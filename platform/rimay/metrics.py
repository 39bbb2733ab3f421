"""Figures for Prometheus. None has a label that could name a person."""

import os
import shutil
import time
from collections.abc import Callable, Iterator
from typing import Any

from django.conf import settings
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase
from django.utils.crypto import constant_time_compare
from django.views.decorators.http import require_safe
from prometheus_client import CONTENT_TYPE_LATEST, CollectorRegistry, Histogram, generate_latest
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.multiprocess import MultiProcessCollector

from community import caching
from community.access import public
from community.models import Language
from jobs import queue
from jobs.models import Pulse
from recordings.models import Recording
from releases import publishing
from rimay import health
from rimay.logs import route_of
from validation.backlogs import backlogs

_REQUESTS = Histogram(
    "rimay_request_seconds",
    "Time to answer",
    ["route", "status"],
    buckets=(0.03, 0.1, 0.3, 1, 3, 10),
    registry=None,
)


def timing(respond: Callable[[HttpRequest], HttpResponseBase]) -> Any:
    def middleware(request: HttpRequest) -> HttpResponseBase:
        started = time.perf_counter()
        response = respond(request)
        labels = route_of(request), f"{response.status_code // 100}xx"
        _REQUESTS.labels(*labels).observe(time.perf_counter() - started)
        return response

    return middleware


def _gauge(name: str, about: str, labels: str, rows: dict[Any, float]) -> GaugeMetricFamily:
    gauge = GaugeMetricFamily(f"rimay_{name}", about, labels=labels.split())
    for values, number in rows.items():
        gauge.add_metric([values] if isinstance(values, str) else values, number)
    return gauge


def _counts(language: Language) -> dict[str, int]:
    return backlogs(language) | {"recordings": Recording.objects.filter(language=language).count()}


class _Site:
    def collect(self) -> Iterator[Any]:
        broken = health.failing(health.PARTS)
        yield _gauge(
            "up", "Whether a part works", "part", {p: p not in broken for p in health.PARTS}
        )
        free = shutil.disk_usage(settings.RIMAY_DATA).free
        yield _gauge("disk_free_bytes", "Under RIMAY_DATA", "", {(): free})
        if "PROMETHEUS_MULTIPROC_DIR" in os.environ:
            yield from MultiProcessCollector(None).collect()  # type: ignore[no-untyped-call]
        else:
            yield from _REQUESTS.collect()
        if "database" in broken:
            return
        jobs = {
            (kind, state): n for kind, own in queue.counts().items() for state, n in own.items()
        }
        yield _gauge("jobs", "Jobs that are not done", "kind state", {**jobs})
        pulses = {each.name: each.seen_at.timestamp() for each in Pulse.objects.all()}
        yield _gauge("last_timestamp_seconds", "The latest sweep or backup", "event", pulses)
        recordings, waiting, released = {}, dict[tuple[str, str], float](), {}
        for each in Language.objects.all():
            counts = dict(caching.totals(f"metrics-{each.code}", lambda e=each: _counts(e)))  # type: ignore[misc]
            recordings[each.code] = float(counts.pop("recordings"))
            waiting |= {(each.code, name): float(number) for name, number in counts.items()}
            if latest := publishing.served(each).first():
                released[each.code] = latest.created_at.timestamp()
        yield _gauge("recordings", "Recordings", "language", recordings)
        yield _gauge("waiting", "What waits for people", "language queue", waiting)
        yield _gauge("release_timestamp_seconds", "The latest release", "language", released)


@public
@require_safe
def metrics(request: HttpRequest) -> HttpResponse:
    token = settings.RIMAY_METRICS_TOKEN
    sent = request.headers.get("Authorization", "")
    if not token or not constant_time_compare(sent, f"Bearer {token}"):
        raise Http404
    (registry := CollectorRegistry()).register(_Site())
    return HttpResponse(generate_latest(registry), CONTENT_TYPE_LATEST)
