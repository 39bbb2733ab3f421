"""Queue, claim and retry jobs."""

import logging
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import timedelta
from functools import cached_property

from django.db import DatabaseError, connection, transaction
from django.db.models import Count, F, QuerySet
from django.utils import timezone
from django.utils.module_loading import import_string

from jobs.messages import Sender
from jobs.models import Job
from jobs.outages import is_outage

logger = logging.getLogger(__name__)

MOST_ATTEMPTS = 4
LEASE = timedelta(seconds=45)
# How long a sent message may wait for a worker before it is presumed lost.
DELIVERY = timedelta(minutes=2)
FIRST_RETRY = timedelta(seconds=20)
KEPT_WHEN_DONE = timedelta(days=3)
_RESENT_PER_SWEEP = 1000

UNFINISHED = (Job.State.QUEUED, Job.State.RUNNING)


@dataclass(frozen=True)
class Work:
    """A kind of job. Its function takes a row's id, and may run twice for one row."""

    kind: str
    function: str
    queue: str = "default"

    def __post_init__(self) -> None:
        _KINDS[self.kind] = self

    @cached_property
    def sender(self) -> Sender:
        return Sender(self.queue)

    @property
    def jobs(self) -> QuerySet[Job]:
        return Job.objects.filter(kind=self.kind)

    def enqueue(self, subject: int) -> None:
        """Have the work done once this transaction commits, unless it is already under way."""
        fresh = {"state": Job.State.QUEUED, "attempts": 0, "due_at": timezone.now() + DELIVERY}
        job, created = Job.objects.get_or_create(kind=self.kind, subject=subject, defaults=fresh)
        if created or self.jobs.filter(pk=job.pk).exclude(state__in=UNFINISHED).update(**fresh):
            transaction.on_commit(lambda: self.sender.send(job.pk))


_KINDS: dict[str, Work] = {}


@contextmanager
def _renewing(claimed: Callable[[], QuerySet[Job]]) -> Iterator[None]:
    """Renew a lease while the work runs, so that the lease can be short and the work long."""
    finished = threading.Event()

    def renew() -> None:
        while not finished.wait(LEASE.total_seconds() / 3):
            try:
                claimed().update(due_at=timezone.now() + LEASE)
            except DatabaseError:
                logger.exception("A lease was not renewed")
            finally:
                connection.close()

    thread = threading.Thread(target=renew, daemon=True)
    thread.start()
    try:
        yield
    finally:
        finished.set()
        thread.join()


def run(job_id: int) -> None:
    """Do a job, if this worker is the one that claims it."""
    job = Job.objects.filter(pk=job_id, state=Job.State.QUEUED).first()
    if job is None:
        return
    unclaimed = Job.objects.filter(pk=job_id, state=Job.State.QUEUED, attempts=job.attempts)
    attempt = job.attempts + 1
    if not unclaimed.update(
        state=Job.State.RUNNING, attempts=attempt, due_at=timezone.now() + LEASE
    ):
        return
    claim = Job.objects.filter(pk=job_id, state=Job.State.RUNNING, attempts=attempt)
    try:
        function: Callable[[int], object] = import_string(_KINDS[job.kind].function)
        with _renewing(claim.all):
            function(job.subject)
    except Exception as error:
        _fail(claim, str(job), error, FIRST_RETRY * 4**job.attempts)
    else:
        claim.update(state=Job.State.DONE, finished_at=timezone.now(), error="")


class Claims:
    """Jobs that a worker takes for itself, with no message, to have several under way at once.

    One that fails, or whose worker dies, is tried again like any other job: alone.
    """

    def __init__(self, work: Work) -> None:
        self.work = work
        self.subjects: frozenset[int] = frozenset()

    def _running(self, *subjects: int) -> QuerySet[Job]:
        return self.work.jobs.filter(subject__in=subjects, state=Job.State.RUNNING, attempts=1)

    def held(self) -> QuerySet[Job]:
        return self._running(*self.subjects)

    def take(self, subject: int) -> bool:
        mine = {"state": Job.State.RUNNING, "attempts": 1, "due_at": timezone.now() + LEASE}
        job, is_new = Job.objects.get_or_create(kind=self.work.kind, subject=subject, defaults=mine)
        if not is_new and not Job.objects.filter(pk=job.pk, state=Job.State.DONE).update(**mine):
            return False
        self.subjects |= {subject}
        return True

    def finish(self, subject: int) -> None:
        self._running(subject).delete()
        self.subjects -= {subject}

    def fail(self, subject: int, error: Exception) -> None:
        _fail(self._running(subject), f"{self.work.kind} {subject}", error, FIRST_RETRY)
        self.subjects -= {subject}


@contextmanager
def claiming(work: Work) -> Iterator[Claims]:
    claims = Claims(work)
    with _renewing(claims.held):
        yield claims


def _fail(running: QuerySet[Job], name: str, error: Exception, pause: timedelta) -> None:
    logger.error("%s failed", name, exc_info=error)
    said = f"{type(error).__name__}: {error}"
    if is_outage(error):
        # It costs no attempt, so that a long one ends no job for good.
        again = {"attempts": F("attempts") - 1, "due_at": timezone.now() + FIRST_RETRY}
        running.update(state=Job.State.QUEUED, error=said, **again)
    else:
        _release(running, said, pause)


def _release(running: QuerySet[Job], error: str, pause: timedelta) -> None:
    now = timezone.now()
    spent = running.filter(attempts__gte=MOST_ATTEMPTS)
    spent.update(state=Job.State.FAILED, error=error, finished_at=now)
    running.update(state=Job.State.QUEUED, error=error, due_at=now + pause)


def sweep() -> None:
    """Take back the jobs of dead workers, send stale ones again, and forget old ones."""
    now = timezone.now()
    abandoned = Job.objects.filter(state=Job.State.RUNNING, due_at__lt=now)
    _release(abandoned, "The worker stopped while it did this job.", timedelta())
    stale = Job.objects.filter(state=Job.State.QUEUED, due_at__lte=timezone.now())
    for job in stale.order_by("due_at")[:_RESENT_PER_SWEEP]:
        if stale.filter(pk=job.pk).update(due_at=timezone.now() + DELIVERY):
            _KINDS[job.kind].sender.send(job.pk)
    Job.objects.filter(state=Job.State.DONE, finished_at__lt=now - KEPT_WHEN_DONE).delete()


def retry_failed() -> int:
    failed = Job.objects.filter(state=Job.State.FAILED)
    return failed.update(state=Job.State.QUEUED, attempts=0, due_at=timezone.now())


def counts() -> dict[str, dict[str, int]]:
    """Return how many jobs of each kind are queued, running and failed."""
    rows = Job.objects.filter(state__in=[*UNFINISHED, Job.State.FAILED]).values_list(
        "kind", "state"
    )
    result: dict[str, dict[str, int]] = {}
    for kind, state, count in rows.annotate(Count("pk")):
        result.setdefault(kind, {})[state] = count
    return result
