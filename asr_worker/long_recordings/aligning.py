"""The jobs that find a long recording's lines, or its pauses."""

import io
import random
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import IO

from django.db import transaction
from django.db.models import QuerySet

from asr_worker import drafts, held_model
from asr_worker.engine import long_audio
from asr_worker.engine.sources import public_name
from asr_worker.long_recordings import checking
from asr_worker.long_recordings.models import Excerpt, Line, LongRecording
from asr_worker.work import current_model
from jobs import files
from speech import audio
from speech.alignment import cuts, texts
from speech.errors import InputError
from speech.pauses import FRAME_MS, LONGEST_PIECE_MS

State = LongRecording.State
_AROUND_MS = 3000


class _DeletedError(Exception):
    """A coordinator has deleted the recording meanwhile."""


def _unfinished(pk: int) -> QuerySet[LongRecording]:
    return LongRecording.objects.filter(pk=pk, state__in=[State.WAITING, State.ALIGNING])


@contextmanager
def _working_on(long: LongRecording) -> Iterator[IO[bytes]]:
    _unfinished(long.pk).update(state=State.ALIGNING)
    try:
        with files.nearby(str(long.file)) as sound:
            yield sound
    except InputError as error:
        _unfinished(long.pk).update(state=State.FAILED, error=str(error))
    except _DeletedError:
        pass


def _lines(long: LongRecording, found: list[cuts.Cut]) -> list[Line]:
    lines = [
        Line(
            of=long,
            **vars(cut.line),
            status=cut.status,
            cer=cut.cer,
            uwer=cut.uwer,
            start_ms=cut.start_ms,
            end_ms=cut.end_ms,
        )
        for cut in found
    ]
    for line in lines:
        if line.end_ms - line.start_ms > LONGEST_PIECE_MS:
            line.status = Line.Status.DOUBTFUL
    sure = [each for each in lines if each.status == Line.Status.ACCEPTED]
    doubtful = [each for each in lines if each.status == Line.Status.DOUBTFUL]
    for line in doubtful + random.sample(sure, checking.sample_size(len(sure))):
        line.is_to_hear = True
    return lines


def _keep_excerpts(long: LongRecording, sound: IO[bytes]) -> None:
    lines = list(long.lines.filter(is_to_hear=True, excerpt=None).order_by("start_ms"))
    spans = [
        (max(e.start_ms - _AROUND_MS, 0), min(e.end_ms + _AROUND_MS, long.heard_ms)) for e in lines
    ]
    for line, (start, end), wav in zip(lines, spans, audio.excerpts(sound, spans), strict=True):
        audio.write_mp3(wav, mp3 := io.BytesIO())
        with transaction.atomic():
            if not _unfinished(long.pk).select_for_update():
                raise _DeletedError
            Excerpt.objects.create(line=line, start_ms=start, end_ms=end, mp3=mp3.getvalue())


def settle(
    long: LongRecording, find: Callable[[IO[bytes]], tuple[list[cuts.Cut], int]], model: str
) -> None:
    """`find` returns cuts and the sound's length. A killed job does not call it twice."""
    with _working_on(long) as sound:
        if not long.model:
            found, long.heard_ms = find(sound)
            with transaction.atomic():
                if _unfinished(long.pk).update(model=model, heard_ms=long.heard_ms):
                    long.lines.all().delete()
                    Line.objects.bulk_create(_lines(long, found))
        _keep_excerpts(long, sound)
        _unfinished(long.pk).update(state=State.CHECKING)


def align(pk: int) -> None:
    long, model = _unfinished(pk).first(), current_model()
    if long is None:
        return
    if (recogniser := held_model.recogniser_of(model)) is None:
        _unfinished(pk).update(state=State.WAITING)
        return
    give_way = drafts.giving_way(model, recogniser, long.created_at)

    def progress(ms: int) -> None:
        if not _unfinished(pk).update(heard_ms=ms):
            raise _DeletedError
        give_way()

    def find(sound: IO[bytes]) -> tuple[list[cuts.Cut], int]:
        written = long.lines.order_by("pk").values_list("text", "key", "speaker")
        lines = [texts.Line(*each) for each in written]
        words, levels = long_audio.hear(recogniser, sound, progress)
        return cuts.align(lines, words, levels, LONGEST_PIECE_MS), len(levels) * FRAME_MS

    settle(long, find, public_name(model.name))


def divide(pk: int) -> None:
    """With no text there is nothing to accept: each piece is treated as an answer."""
    if long := _unfinished(pk).first():
        with _working_on(long) as sound:
            spans = long_audio.spans(sound)
            if not spans:
                raise InputError("no voice can be heard in the audio")
            with transaction.atomic():
                if _unfinished(pk).update(state=State.ACCEPTED):
                    Line.objects.bulk_create(
                        Line(of=long, status=Line.Status.DRAFT, start_ms=a, end_ms=b)
                        for a, b in spans
                    )
