from celery import shared_task

from jobs import files, queue
from jobs.models import Pulse


@shared_task(name="jobs.run")
def run(*job_ids: int) -> None:
    for job_id in job_ids:
        queue.run(job_id)


@shared_task(name="jobs.sweep")
def sweep() -> None:
    queue.sweep()
    Pulse.note("sweep")
    files.sweep()
