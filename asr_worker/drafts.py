"""Write silver transcripts."""

import io
import time
from collections.abc import Callable, Iterator
from dataclasses import replace
from datetime import datetime
from functools import lru_cache, partial

from django.core.files.storage import default_storage
from django.db import transaction

from asr_worker import held_model, misreadings, work
from asr_worker.engine.reading import Sound
from asr_worker.engine.recogniser import Recogniser
from asr_worker.engine.sources import public_name
from asr_worker.engine.words import Word, sentence
from asr_worker.models import DraftingModel
from asr_worker.pace import Meter
from jobs.outages import is_outage
from jobs.queue import Claims, claiming
from recordings.models import Segment
from speech.audio import decode_span
from validation.models import Transcript, mean_confidence

# A shift ends so that a failed segment's next try gets its turn.
SHIFT_SECONDS = 60
_LOOK_AGAIN_SECONDS, _LOOKED_UP_AT_ONCE = 1, 500

_STORED = ("text", "start_ms", "end_ms", "confidence")
_meter = Meter()

# It returns at most so many segments to draft.
Finder = Callable[[int], list[int]]


def _ready_model(**conditions: str) -> DraftingModel | None:
    ready = DraftingModel.objects.filter(is_current=True, state=DraftingModel.State.READY)
    return ready.filter(**conditions).first()


def _if_waiting(model: DraftingModel, segment_id: int) -> Segment | None:
    return work.waiting(model).filter(pk=segment_id).select_related("recording").first()


@lru_cache(maxsize=1)
def _mp3(name: str) -> bytes:
    """The segments of a long answer come one after another."""
    with default_storage.open(name) as file:
        return bytes(file.read())


def _sound(segment: Segment) -> Sound:
    mp3 = io.BytesIO(_mp3(str(segment.recording.mp3)))
    return partial(decode_span, mp3, segment.start_ms, segment.end_ms)


def _store(model: DraftingModel, segment: Segment, heard: list[Word]) -> None:
    """Add a draft. Earlier ones stay, because people's texts name the draft that they saw."""
    if segment.text_state == Segment.Text.READ:
        misreadings.compare(model, segment, sentence(heard))
        return
    offset = segment.start_ms
    moved = (replace(w, start_ms=offset + w.start_ms, end_ms=offset + w.end_ms) for w in heard)
    words = [{name: getattr(word, name) for name in _STORED} for word in moved]
    with transaction.atomic():
        if work.waiting(model).filter(pk=segment.pk).update(drafted_with=model.version):
            segment.transcripts.create(
                kind=Transcript.Kind.SILVER,
                text=sentence(heard),
                model=public_name(model.name),
                words=words,
                confidence=mean_confidence(words),
            )


def _claimed(model: DraftingModel, claims: Claims, find: Finder) -> Iterator[tuple[Segment, Sound]]:
    """Take each segment only when the model has room for it, so a fresh one never waits long."""
    end = time.monotonic() + SHIFT_SECONDS
    while time.monotonic() < end and _ready_model(version=model.version):
        if not (urgent := find(_LOOKED_UP_AT_ONCE)):
            return
        look_again = time.monotonic() + _LOOK_AGAIN_SECONDS
        for segment_id in filter(claims.take, urgent):
            if (segment := _if_waiting(model, segment_id)) is None:
                claims.finish(segment_id)
                continue
            try:
                sound = _sound(segment)
            except Exception as error:
                claims.fail(segment_id, error)
                if is_outage(error):
                    return
            else:
                yield segment, sound
            if time.monotonic() > look_again:
                break


def _draft(model: DraftingModel, recogniser: Recogniser, find: Finder) -> None:
    _meter.resume()
    with claiming(work.DRAFT) as claims:
        for segment, words in recogniser.transcribe(_claimed(model, claims, find)):
            if isinstance(words, Exception):
                claims.fail(segment.pk, words)
                continue
            with transaction.atomic():
                _store(model, segment, words)
                claims.finish(segment.pk)
            _meter.count(segment.duration_ms, recogniser.route.name)
    _meter.report(recogniser.route.name)


def do_shift(number: int) -> None:
    if (model := _ready_model()) and (recogniser := held_model.recogniser_of(model)):
        _draft(model, recogniser, partial(work.most_urgent, model))


def giving_way(model: DraftingModel, recogniser: Recogniser, since: datetime) -> Callable[[], None]:
    """Return what a job that holds the model for long must call often, to let new answers pass."""
    find, look_again = partial(work.answered_since, since), 0.0

    def give_way() -> None:
        nonlocal look_again
        if time.monotonic() >= look_again:
            if find(1):
                _draft(model, recogniser, find)
            look_again = time.monotonic() + _LOOK_AGAIN_SECONDS

    return give_way


def draft_alone(segment_id: int) -> None:
    model = _ready_model()
    if model is None or (segment := _if_waiting(model, segment_id)) is None:
        return
    if recogniser := held_model.recogniser_of(model):
        _store(model, segment, recogniser.recognise(_sound(segment)))
