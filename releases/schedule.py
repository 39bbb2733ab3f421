"""When a release is built."""

from datetime import datetime, timedelta

from django.utils import timezone

from community.models import Language
from jobs.models import Job
from jobs.queue import Work
from releases import publishing

BUILD = Work("release", "releases.building.build_for")
NIGHTLY_HOUR = 3


def _last_night() -> datetime:
    now = timezone.localtime()
    tonight = now.replace(hour=NIGHTLY_HOUR, minute=0, second=0, microsecond=0)
    return tonight if tonight <= now else tonight - timedelta(days=1)


def find_work() -> None:
    """Build once a night, as soon as a missed night allows, and to replace a withheld release."""
    for language in Language.objects.all():
        last = BUILD.jobs.filter(subject=language.pk).first()
        if (
            last is None
            or (last.finished_at and last.finished_at < _last_night())
            or (last.state == Job.State.DONE and publishing.outdated(language).exists())
        ):
            BUILD.enqueue(language.pk)
