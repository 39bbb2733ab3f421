import time
from datetime import timedelta

import pytest
from django.utils import timezone

from jobs import queue
from jobs.models import Job
from tests.factories import race
from tests.live import eventually

pytestmark = pytest.mark.django_db
calls = []


def note(subject):
    calls.append(subject)
    if subject < 0:
        raise ValueError("poison")


def wait_for_a_longer_lease():
    first = Job.objects.get().due_at
    eventually(lambda: Job.objects.get().due_at >= first + queue.LEASE)


def outlast_the_lease(subject):
    wait_for_a_longer_lease()
    calls.append(Job.objects.get().state)


NOTE = queue.Work("note", f"{__name__}.note")
SLOW = queue.Work("slow", f"{__name__}.outlast_the_lease")


@pytest.fixture(autouse=True)
def _no_calls():
    calls.clear()


def queued(subject, work=NOTE):
    work.enqueue(subject)
    return work.jobs.get(subject=subject).pk


@pytest.mark.django_db(transaction=True)
def test_workers_that_race_do_a_job_once():
    job = queued(7)
    assert race(*[lambda: queue.run(job)] * 6) == [None] * 6
    assert calls == [7]


@pytest.mark.django_db(transaction=True)
def test_of_workers_that_take_a_job_for_themselves_one_gets_it():
    assert sorted(race(*[lambda: queue.Claims(NOTE).take(7)] * 6)) == [False] * 5 + [True]


@pytest.mark.django_db(transaction=True)
def test_taken_jobs_are_kept_while_their_worker_lives_and_then_tried_alone(monkeypatch):
    monkeypatch.setattr(queue, "LEASE", timedelta(seconds=0.6))
    with queue.claiming(NOTE) as claims:
        assert [claims.take(subject) for subject in (1, 2, 1)] == [True, True, False]
        claims.finish(1)
        wait_for_a_longer_lease()
        assert queue.counts() == {"note": {"running": 1}}
    time.sleep(0.7)
    queue.sweep()
    assert not queue.Claims(NOTE).take(2)
    queue.run(Job.objects.get().pk)
    assert calls == [2]
    assert queue.Claims(NOTE).take(2)


def test_a_job_is_queued_once_until_it_is_done():
    assert queued(1) == queued(1)
    queue.run(queued(1))
    queue.run(queued(1))
    assert calls == [1, 1]


def test_a_failing_job_is_postponed_and_then_given_up():
    job = queued(-1)
    queue.run(job)
    assert Job.objects.get().due_at > timezone.now()
    for _ in range(9):
        queue.run(job)
    assert len(calls) == queue.MOST_ATTEMPTS
    assert Job.objects.get().error == "ValueError: poison"
    assert queue.counts() == {"note": {"failed": 1}}
    assert queue.retry_failed() == 1


@pytest.mark.parametrize(("attempts", "state"), [(1, "queued"), (queue.MOST_ATTEMPTS, "failed")])
def test_the_sweep_takes_back_a_dead_workers_job_but_not_for_ever(attempts, state):
    queued(1)
    Job.objects.update(state="running", attempts=attempts, due_at=timezone.now())
    queue.sweep()
    assert Job.objects.get().state == state


def test_the_sweep_sends_only_stale_jobs_again():
    fresh, stale = queued(1), queued(2)
    before = Job.objects.get(pk=fresh).due_at
    Job.objects.filter(pk=stale).update(due_at=timezone.now())
    queue.sweep()
    assert Job.objects.get(pk=fresh).due_at == before < Job.objects.get(pk=stale).due_at


@pytest.mark.django_db(transaction=True)
def test_a_living_worker_keeps_its_lease(monkeypatch):
    monkeypatch.setattr(queue, "LEASE", timedelta(seconds=0.6))
    queue.run(queued(1, SLOW))
    assert calls == ["running"]
