"""A film's sound on the film's own clock."""

from collections.abc import Callable, Collection, Iterator
from itertools import chain, groupby

import numpy as np
from av.audio.frame import AudioFrame

from speech import audio
from speech.audio import RATE, Samples
from speech.errors import InputError

LATEST_MS = 7 * 3_600_000
_LONGEST_UNNOTICED_SECONDS = 0.1


def _run_counter() -> Callable[[AudioFrame], object]:
    """Return a key that changes where the sound jumps in time, or changes its shape."""
    jumps, expected = 0, 0.0

    def key(frame: AudioFrame) -> object:
        nonlocal jumps, expected
        if frame.time is not None and frame.time - expected > _LONGEST_UNNOTICED_SECONDS:
            jumps, expected = jumps + 1, frame.time
        expected += frame.samples / frame.rate
        return jumps, frame.rate, frame.layout.name, frame.format.name

    return key


def _in_time(source: audio.Source, languages: Collection[str]) -> Iterator[Samples]:
    with audio.opened(source) as (container, first_track):
        track = next((e for e in container.streams.audio if e.language in languages), first_track)
        origin, position = max(container.start_time or 0, 0) / 1e6, 0
        for _, frames in groupby(container.decode(track), _run_counter()):
            first = next(frames)
            begins = round(((first.time or 0) - origin) * RATE)
            gap = (
                np.zeros(min(RATE, begins - at), np.float32) for at in range(position, begins, RATE)
            )
            for block in chain(gap, audio.mono(chain([first], frames), RATE)):
                position += len(block)
                yield block


def decode(source: audio.Source, languages: Collection[str], from_ms: int = 0) -> Iterator[Samples]:
    """Yield the track in one of these languages, or else the first. Its gaps become silence."""
    position, first = 0, from_ms * RATE // 1000
    for block in _in_time(source, languages):
        if position + len(block) > first:
            yield block[max(first - position, 0) :]
        if (position := position + len(block)) > LATEST_MS * RATE // 1000:
            raise InputError("the film is longer than six hours: divide it", "too_long")
