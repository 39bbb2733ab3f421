"""What its owner does with a film: upload it, have it subtitled, and delete it."""

import shutil
from pathlib import PurePath
from typing import IO, cast

from django.conf import settings
from django.core.files import File
from django.db import transaction
from django.db.models import Q, QuerySet, Sum
from django.utils.translation import gettext as _

from asr_worker.long_recordings.batches import measured
from community.access import Actor
from community.models import Language
from community.refusals import RefusedError
from jobs import files
from jobs.models import Job
from jobs.queue import Work
from speech.errors import InputError
from speech.spelling import tidy
from subtitles import formats
from subtitles.models import Film

SUBTITLE = Work("subtitle", "subtitles.job.make", queue="films")
GIGABYTE, MOST_FILMS = 1024**3, 30
# Films never take the last of a disk from recordings.
_KEPT_FREE = 3 * GIGABYTE
State = Film.State


def of(actor: Actor) -> QuerySet[Film]:
    return Film.objects.filter(owner=actor.account, language=actor.language).defer("given_words")


def room(actor: Actor) -> int:
    """Return how many more bytes of film an account may keep here."""
    used = Film.objects.aggregate(
        site=Sum("size", default=0), own=Sum("size", filter=Q(owner=actor.account), default=0)
    )
    left = min(
        settings.RIMAY_FILM_GB * GIGABYTE - used["own"],
        settings.RIMAY_ALL_FILMS_GB * GIGABYTE - used["site"],
    )
    return int(max(left, 0))


def largest_upload(actor: Actor) -> int:
    on_disk = shutil.disk_usage(settings.RIMAY_DATA).free - _KEPT_FREE
    return min(room(actor), on_disk) + formats.LARGEST_FILE


def no_room() -> str:
    return _("There is no room for this film. Delete one of yours, or choose a smaller file.")


def _require_room(actor: Actor, size: int) -> None:
    if size > room(actor) or of(actor).count() >= MOST_FILMS:
        raise RefusedError(no_room(), "quota", 413)


def read_spanish(file: File) -> list[tuple[str, int, int]]:
    try:
        words = formats.read_words(file.read(formats.LARGEST_FILE + 1), file.name or "")
    except InputError as error:
        message = (
            _("Subtitles can have 100,000 words, and last seven hours.")
            if error.code == "too_large"
            else _("There are no SRT or VTT subtitles in this file.")
        )
        raise RefusedError(message, error.code) from error
    return [(each.text, each.start_ms, each.end_ms) for each in words]


def upload(
    actor: Actor, video: File, is_translated: bool, words: list[tuple[str, int, int]] | None = None
) -> Film:
    _require_room(actor, video.size)
    length, ending, sha256 = measured(cast(IO[bytes], video.file))
    film = Film(owner=actor.account, language=actor.language, size=video.size, sha256=sha256)
    film.title, film.duration_ms = tidy(PurePath(video.name or "").stem)[:200] or "?", length
    film.is_translated, film.given_words = is_translated, words
    with files.saved(f"films/{sha256[:16]}.{ending}", video) as film.file:
        # Of two uploads that race for the last room, one waits here.
        Language.objects.select_for_update(no_key=True).earliest("pk")
        _require_room(actor, film.size)
        film.save()
        SUBTITLE.enqueue(film.pk)
    return film


def state_of(film: Film) -> str:
    """A worker that dies every time never gets to say so."""
    is_unfinished = film.state not in (State.DONE, State.FAILED)
    if is_unfinished and SUBTITLE.jobs.filter(subject=film.pk, state=Job.State.FAILED).exists():
        return State.FAILED
    return film.state


@transaction.atomic
def try_again(film: Film) -> None:
    """It goes on from where it stopped."""
    if state_of(film) == State.FAILED:
        Film.objects.filter(pk=film.pk).update(state=State.WAITING, problem="")
        SUBTITLE.enqueue(film.pk)


@transaction.atomic
def delete(films: QuerySet[Film]) -> None:
    for film in films.select_for_update():
        files.discard(str(film.file))
        film.delete()
