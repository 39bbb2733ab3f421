"""Subtitle an uploaded film. Each sentence is stored at once, for the player and for a restart."""

import logging
import threading
from collections.abc import Callable, Iterable
from typing import IO

from django.conf import settings
from django.db import transaction
from django.db.models import Max

from asr_worker import held_model, work
from asr_worker.engine.errors import ModelError
from asr_worker.engine.words import Word
from jobs import files
from speech.errors import InputError
from subtitles import cascade, hearing
from subtitles.models import Film, Subtitle

logger = logging.getLogger(__name__)
State = Film.State
_loading = threading.Lock()


def _words(film: Film, sound: IO[bytes], from_ms: int) -> Iterable[Word]:
    if film.given_words:
        return [
            Word(text, start, end, 1) for text, start, end in film.given_words if start >= from_ms
        ]
    if film.is_translated:
        hear = hearing.spanish(settings.RIMAY_SPANISH_MODEL, settings.RIMAY_MODEL_CACHE)
        return hearing.words(sound, hearing.SPANISH, hear, from_ms)
    if not (recogniser := held_model.recogniser_of(work.current_model())):
        raise ModelError("the drafting model cannot be used")
    return hearing.words(sound, hearing.QUECHUA, hearing.own_language(recogniser), from_ms)


@transaction.atomic
def _store(film: Film, passage: cascade.Passage) -> bool:
    """Tell whether to go on: the film may be deleted, or another worker may have taken it over."""
    as_it_was = Film.objects.filter(pk=film.pk, ready_ms=film.ready_ms, owner__isnull=False)
    if not as_it_was.update(ready_ms=passage.shown_until_ms):
        return False
    film.ready_ms = passage.shown_until_ms
    sentence = film.sentences.create(said=passage.said, end_ms=passage.said_until_ms)
    Subtitle.objects.bulk_create(
        Subtitle(film=film, sentence=sentence, **vars(each)) for each in passage.cues
    )
    return True


def _subtitle(film: Film, sound: IO[bytes]) -> None:
    row = Film.objects.filter(pk=film.pk)
    translate: Callable[[str], str] = str
    with _loading:
        words = _words(film, sound, film.sentences.aggregate(at=Max("end_ms", default=0))["at"])
        if film.is_translated:
            translate = hearing.translator(settings.RIMAY_TRANSLATOR, settings.RIMAY_MODEL_CACHE)
            row.update(variety=translate.direction.variety[:100])
    row.update(state=State.MAKING)
    if all(_store(film, each) for each in cascade.passages(words, translate, film.ready_ms)):
        row.update(state=State.DONE, given_words=None)


def make(film_id: int) -> None:
    row = Film.objects.filter(pk=film_id).exclude(state=State.DONE)
    if not (film := row.first()):
        return
    row.update(state=State.LOADING)
    try:
        with files.nearby(film.file.name or "") as sound:
            _subtitle(film, sound)
    except InputError as error:
        logger.warning("Film %s has failed: %s", film_id, error)
        row.update(state=State.FAILED, problem="model" if isinstance(error, ModelError) else "file")
