from celery import shared_task

from subtitles import films
from subtitles.models import Film


@shared_task(name="subtitles.tidy")
def tidy() -> None:
    """A film goes with its owner's account."""
    films.delete(Film.objects.filter(owner=None))
