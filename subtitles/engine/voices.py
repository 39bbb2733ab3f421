"""Find the speech in a film, and hand it to a recogniser without the music and silence between."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate, groupby

import numpy as np

from asr_worker.engine.words import Word
from speech import pauses
from speech.audio import RATE, Samples

os.environ["ORT_DISABLE_TELEMETRY"] = "1"
from faster_whisper.vad import VadOptions, get_speech_timestamps

_PER_MS = RATE // 1000
_MARGIN_MS = 250
_DETECTOR = VadOptions(
    min_speech_duration_ms=150, min_silence_duration_ms=2 * _MARGIN_MS, speech_pad_ms=0
)
# The detector knows better than the recogniser where speech begins, if they are this close.
_SAME_SOUND_MS = 1000


@dataclass(frozen=True)
class Voice:
    """Speech with no long pause. Its samples have a margin, and begin at `from_ms`."""

    from_ms: int
    start_ms: int
    end_ms: int
    samples: Samples

    @property
    def length_ms(self) -> int:
        return len(self.samples) // _PER_MS


def _voices(blocks: Iterable[Samples], at_ms: int) -> Iterator[Voice]:
    for piece in pauses.cut_at_pauses(np.clip(each, -1, 1) for each in blocks):
        for found in get_speech_timestamps(piece.samples, _DETECTOR):
            start, end = found["start"] // _PER_MS, found["end"] // _PER_MS
            first, offset = max(start - _MARGIN_MS, 0), at_ms + piece.start_ms
            samples = piece.samples[first * _PER_MS : (end + _MARGIN_MS) * _PER_MS].copy()
            yield Voice(offset + first, offset + start, offset + end, samples)


def windows(blocks: Iterable[Samples], at_ms: int = 0) -> Iterator[list[Voice]]:
    """Yield up to 30 s of speech at a time, parted where the speakers pause longest."""
    waiting: list[Voice] = []
    for voice in _voices(blocks, at_ms):
        waiting.append(voice)
        while (ends := list(accumulate(e.length_ms for e in waiting)))[
            -1
        ] > pauses.LONGEST_PIECE_MS:
            # Whisper takes as long over a short window as over a full one.
            cut = max(
                (
                    (
                        end >= pauses.LONGEST_PIECE_MS // 2,
                        min(after.start_ms - before.end_ms, 1500),
                        at,
                    )
                    for at, (end, before, after) in enumerate(
                        zip(ends, waiting, waiting[1:], strict=False), 1
                    )
                ),
            )[2]
            yield waiting[:cut]
            waiting = waiting[cut:]
    if waiting:
        yield waiting


def _placed(words: Sequence[Word], window: Sequence[Voice]) -> Iterator[Word]:
    """Turn times within a window into times within the film."""
    starts = accumulate((each.length_ms for each in window), initial=0)
    shifts = [each.from_ms - start for each, start in zip(window, starts, strict=False)]

    def overlap(word: Word, at: int) -> int:
        voice, shift = window[at], shifts[at]
        return min(word.end_ms + shift, voice.end_ms) - max(word.start_ms + shift, voice.start_ms)

    owners = accumulate(
        (max(range(len(window)), key=lambda at: overlap(e, at)) for e in words), max
    )
    for at, group in groupby(zip(owners, words, strict=True), lambda pair: pair[0]):
        voice, own = window[at], [word for _, word in group]
        times = np.array([(each.start_ms, each.end_ms) for each in own]).ravel() + shifts[at]
        times = np.maximum.accumulate(times.clip(voice.start_ms, voice.end_ms))
        for place, edge in [(0, voice.start_ms), (-1, voice.end_ms)]:
            times[place] = edge if abs(times[place] - edge) < _SAME_SOUND_MS else times[place]
        for word, (start, end) in zip(own, times.reshape(-1, 2).tolist(), strict=True):
            yield replace(word, start_ms=start, end_ms=end)


def spoken_words(
    blocks: Iterable[Samples], hear: Callable[[Samples], list[Word]], at_ms: int = 0
) -> Iterator[Word]:
    """`at_ms` is where in the film the sound begins."""
    for window in windows(blocks, at_ms):
        yield from _placed(hear(np.concatenate([each.samples for each in window])), window)
