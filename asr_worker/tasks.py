from celery import shared_task

from asr_worker import work


@shared_task(name="asr.find_work")
def find_work() -> None:
    work.find_work()
