from celery import shared_task

from releases import schedule


@shared_task(name="releases.find_work")
def find_work() -> None:
    schedule.find_work()
