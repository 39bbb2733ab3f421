"""Loudness over time: whether anyone speaks, and where long audio is best cut."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np

from speech.audio import RATE, Samples

LONGEST_PIECE_MS = 30_000

_FRAME_MS = 20
_FRAME = RATE * _FRAME_MS // 1000
_LONGEST = LONGEST_PIECE_MS // _FRAME_MS
_EARLIEST_CUT = 10_000 // _FRAME_MS
_SHORTEST_REST = 3_000 // _FRAME_MS
_PAUSE = 400 // _FRAME_MS

_QUIETEST_VOICE_DB = -62
_VOICE_ABOVE_ROOM_DB = 6
_SHORTEST_VOICE = 160 // _FRAME_MS


@dataclass(frozen=True)
class Piece:
    start_ms: int
    samples: Samples

    @property
    def end_ms(self) -> int:
        return self.start_ms + len(self.samples) * 1000 // RATE


def levels(samples: Samples) -> Samples:
    """Return the loudness of every 20 ms, in decibels below full scale."""
    frames = samples[: len(samples) // _FRAME * _FRAME].reshape(-1, _FRAME)
    return np.asarray(20 * np.log10(frames.std(axis=1) + 1e-6), np.float32)


def voice_level(loudness: Samples) -> float | None:
    """Return how loud the voice is, or None where there is only silence or a steady noise."""
    # A recorder often starts with exact zeros, which say nothing about the room.
    heard = np.flatnonzero(loudness > -100)
    if not len(heard):
        return None
    loudness = loudness[heard[0] : heard[-1] + 1]
    room = float(np.percentile(loudness, 10))
    voiced = loudness[loudness > max(_QUIETEST_VOICE_DB, room + _VOICE_ABOVE_ROOM_DB)]
    return float(np.median(voiced)) if len(voiced) >= _SHORTEST_VOICE else None


def _best_cut(samples: Samples) -> int:
    """Return the sample in the middle of the quietest stretch that leaves no scrap behind."""
    loudness = levels(samples)
    stretches = np.convolve(loudness, np.hanning(_PAUSE + 1), "same")
    latest = min(_LONGEST, len(loudness) - _SHORTEST_REST)
    return (latest - int(np.argmin(stretches[latest:_EARLIEST_CUT:-1]))) * _FRAME


def cut_at_pauses(blocks: Iterable[Samples]) -> Iterator[Piece]:
    """Yield consecutive pieces of at most 30 s that together are the whole of the audio."""
    look_ahead = (_LONGEST + _SHORTEST_REST) * _FRAME
    stream, waiting, position = iter(blocks), np.empty(0, np.float32), 0
    while True:
        gathered, length = [waiting], len(waiting)
        while length < look_ahead and (block := next(stream, None)) is not None:
            gathered.append(block)
            length += len(block)
        if not length:
            return
        waiting = np.concatenate(gathered)
        cut = length if length <= _LONGEST * _FRAME else _best_cut(waiting[:look_ahead])
        yield Piece(position * 1000 // RATE, waiting[:cut])
        waiting, position = waiting[cut:], position + cut
