"""Recognise a long recording in one pass, and keep its loudness for cutting it."""

from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np

from asr_worker.engine.reading import Reader
from asr_worker.engine.recogniser import Recogniser
from asr_worker.engine.words import Word
from speech import audio, pauses
from speech.errors import InputError

_LONGEST_MS = 6 * 3_600_000 + 60_000
_TOO_LONG = "the recording is longer than six hours: divide it", "too_long"


def length_of(source: audio.Source) -> int:
    if (length := audio.length_within(source, _LONGEST_MS)) is None:
        raise InputError(*_TOO_LONG)
    return length


def spans(source: audio.Source) -> list[tuple[int, int]]:
    """Cut at pauses into at most 30 s, and leave out what has no voice."""
    voiced = (
        e for e in _pieces(source) if pauses.voice_level(pauses.levels(e.samples)) is not None
    )
    return [(each.start_ms, each.end_ms) for each in voiced]


def _pieces(source: audio.Source) -> Iterator[pauses.Piece]:
    for piece in pauses.cut_at_pauses(audio.decode(source)):
        if piece.end_ms > _LONGEST_MS:
            raise InputError(*_TOO_LONG)
        yield piece


def hear(
    recogniser: Recogniser, source: audio.Source, progress: Callable[[int], object] = int
) -> tuple[list[Word], audio.Samples]:
    """Return its words, and the level of every 20 ms. `progress` gets the milliseconds so far."""
    levels = [np.empty(0, np.float32)]

    def sound() -> Iterator[audio.Samples]:
        for piece in _pieces(source):
            levels.append(pauses.levels(piece.samples))
            progress(piece.end_ms)
            yield piece.samples

    words = replace(recogniser, reader=Reader()).recognise(sound)
    return words, np.concatenate(levels)
