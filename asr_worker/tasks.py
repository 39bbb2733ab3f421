from typing import Any

from celery import shared_task
from celery.signals import worker_ready

from asr_worker import work
from asr_worker.long_recordings import work as long_recordings
from asr_worker.retraining import job


@shared_task(name="asr.find_work")
def find_work() -> None:
    work.find_work()


@shared_task(name="asr.find_long_recordings")
def find_long_recordings() -> None:
    long_recordings.find_work()


@shared_task(name="asr.tidy")
def tidy() -> None:
    job.tidy()


@worker_ready.connect
def load_model(sender: Any, **others: Any) -> None:
    if work.SHIFT.queue in sender.app.amqp.queues.consume_from:
        from asr_worker import held_model

        held_model.load_at_start()
