"""Whether each part of the site works, for a monitor, a container and the operator's inbox."""

import shutil
from collections.abc import Callable, Iterable
from datetime import timedelta

from django.conf import settings
from django.core.files.storage import default_storage
from django.core.mail import mail_admins
from django.http import HttpRequest, JsonResponse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from community.access import public
from jobs.models import Job, Pulse
from rimay.celery import app

_LEAST_FREE, _LONGEST_SILENCE = 1024**3, timedelta(minutes=5)
_BETWEEN_BACKUPS, _BETWEEN_LETTERS = timedelta(days=8), timedelta(days=1)


def _database() -> str:
    Pulse.objects.exists()
    return ""


def _store() -> str:
    default_storage.exists("health")
    return ""


def _broker() -> str:
    with app.connection_for_write() as connection:
        connection.ensure_connection(max_retries=0)
    return ""


def _disk() -> str:
    return "under 1 GB is free" if shutil.disk_usage(settings.RIMAY_DATA).free < _LEAST_FREE else ""


def _worker() -> str:
    """The sweep needs the scheduler, the broker and a worker."""
    return "no sweep in five minutes" if Pulse.age("sweep") > _LONGEST_SILENCE else ""


PARTS: dict[str, Callable[[], str]] = {
    "database": _database,
    "store": _store,
    "broker": _broker,
    "disk": _disk,
    "worker": _worker,
}


def failing(parts: Iterable[str]) -> dict[str, str]:
    found = {}
    for part in parts:
        try:
            found[part] = PARTS[part]()
        except Exception as error:
            found[part] = type(error).__name__
    return {part: why for part, why in found.items() if why}


@public
@never_cache
@require_safe
def check(request: HttpRequest, parts: Iterable[str] = tuple(PARTS)) -> JsonResponse:
    broken = failing(parts)
    states = {part: "failing" if part in broken else "ok" for part in parts}
    return JsonResponse(states, status=503 if broken else 200)


def write_to_operator() -> None:
    """Say what needs attention, once a day at most."""
    if not settings.ADMINS or Pulse.age("letter") < _BETWEEN_LETTERS:
        return
    lines = [f"{part}: {why}" for part, why in failing(PARTS).items()]
    if failed := Job.objects.filter(state=Job.State.FAILED).count():
        lines.append(f"{failed} jobs have failed: see the coordinator's overview")
    if Pulse.age("backup") > _BETWEEN_BACKUPS:
        lines.append("there is no backup from the last eight days: run `rimay backup`")
    if lines:
        mail_admins(f"{settings.RIMAY_URL} needs attention", "\n".join(lines))
        Pulse.note("letter")
