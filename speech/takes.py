"""What is measured of a take before it counts."""

import io
import time
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import IO

import numpy as np

from speech import audio, pauses
from speech.errors import InputError
from speech.outlines import outline

# Decoding may take this much of a processor: many times what the densest real recording needs.
_FREE_SECONDS, _BYTES_A_SECOND = 3, 25_000


@dataclass(frozen=True)
class Take:
    ending: str
    spans: tuple[tuple[int, int], ...]
    voice_db: float
    peak: float
    outline: bytes

    @property
    def duration_ms(self) -> int:
        return self.spans[-1][1]


def measure(source: audio.Source, longest_ms: int, mp3: IO[bytes] | None = None) -> Take:
    """Decode a take whole, and refuse one that is broken, silent or longer than `longest_ms`."""
    size = source.stat().st_size if isinstance(source, Path) else source.seek(0, io.SEEK_END)
    deadline = time.thread_time() + _FREE_SECONDS + size / _BYTES_A_SECOND
    too_long = InputError(f"the audio is longer than {longest_ms // 1000} s", "too_long")
    is_long = longest_ms > pauses.LONGEST_PIECE_MS
    if is_long and audio.length_within(source, longest_ms + 60_000) is None:
        raise too_long
    spans, loudness, peak = [], [np.empty(0, np.float32)], 0.0
    blocks = audio.decode_into_mp3(source, mp3) if mp3 else audio.decode(source)
    with closing(blocks):
        for piece in pauses.cut_at_pauses(blocks):
            if piece.end_ms > longest_ms or time.thread_time() > deadline:
                raise too_long
            spans.append((piece.start_ms, piece.end_ms))
            loudness.append(pauses.levels(piece.samples))
            peak = max(peak, float(np.abs(piece.samples).max()))
    voice_db = pauses.voice_level(levels := np.concatenate(loudness))
    if voice_db is None:
        raise InputError("no voice can be heard in the audio", "silent")
    return Take(
        audio.usual_ending(source),
        tuple(spans),
        round(voice_db, 1),
        round(peak, 4),
        outline(levels),
    )


def prepare(file: Path, longest_ms: int, mp3: Path) -> Take:
    """Measure a file, and write `mp3` unless the file is already what that would be."""
    if audio.is_plain_mp3(file):
        return measure(file, longest_ms)
    with mp3.open("wb") as target:
        return measure(file, longest_ms, target)
