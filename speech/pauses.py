"""Loudness over time: whether anyone speaks, and where long audio is best cut."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from speech.audio import RATE, Samples

LONGEST_PIECE_MS = 30_000

FRAME_MS = 20
FRAME = RATE * FRAME_MS // 1000
_LONGEST = LONGEST_PIECE_MS // FRAME_MS
_EARLIEST_CUT = 10_000 // FRAME_MS
_SHORTEST_REST = 3_000 // FRAME_MS
_PAUSE = 400 // FRAME_MS

_QUIETEST_VOICE_DB = -62
_VOICE_ABOVE_ROOM_DB = 6
_SHORTEST_VOICE = 160 // FRAME_MS

# Vowels lie in the first band and hisses in the second. Hum and rumble lie below both.
_BANDS_HZ = (200, 1_500, 7_000)
_STEADY_DB = 8
_BELOW_VOICE_DB = 10
# Speech begins more sharply than it ends.
_BEFORE_SPEECH, _AFTER_SPEECH = 60 // FRAME_MS, 100 // FRAME_MS


@dataclass(frozen=True)
class Piece:
    start_ms: int
    samples: Samples

    @property
    def end_ms(self) -> int:
        return self.start_ms + len(self.samples) * 1000 // RATE


def frames(samples: Samples) -> Samples:
    return samples[: len(samples) // FRAME * FRAME].reshape(-1, FRAME)


def levels(samples: Samples) -> Samples:
    """Return the loudness of every 20 ms, in decibels below full scale."""
    return np.asarray(20 * np.log10(frames(samples).std(axis=1) + 1e-6), np.float32)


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


def _band_levels(samples: Samples) -> Samples:
    spectra = np.fft.rfft(frames(samples) * np.hanning(FRAME).astype(np.float32))
    edges = [hertz * FRAME // RATE for hertz in _BANDS_HZ]
    power = np.add.reduceat(spectra.real**2 + spectra.imag**2, edges, axis=1)[:, :-1]
    return np.asarray(10 * np.log10(power + 1e-10), np.float32)


def _widened(marks: NDArray[np.bool_], before: int, after: int) -> NDArray[np.bool_]:
    spread = np.convolve(marks, np.ones(before + after + 1)) > 0
    return spread[before : before + len(marks)]


def sounding(samples: Samples) -> NDArray[np.bool_]:
    """Tell for every 20 ms whether it may hold speech, or lies right beside some.

    Silence is told by being steady. Being quiet is not enough: so is a second, distant speaker.
    """
    loudness = levels(samples)
    voice = voice_level(loudness)
    if voice is None or len(loudness) < _PAUSE:
        return np.full(len(loudness), voice is not None)
    bands = sliding_window_view(_band_levels(samples), _PAUSE, axis=0)
    is_steady = (np.ptp(bands, axis=2) < _STEADY_DB).all(axis=1)
    loudest = sliding_window_view(loudness, _PAUSE).max(axis=1)
    is_pause = (loudest < voice - _BELOW_VOICE_DB) & (
        is_steady | (loudest < _QUIETEST_VOICE_DB - 10)
    )
    silent = _widened(np.pad(is_pause, (0, _PAUSE - 1)), 0, _PAUSE - 1)
    return _widened(~silent, _BEFORE_SPEECH, _AFTER_SPEECH)


def quietest(samples: Samples, earliest: int, latest: int) -> int:
    """Return the frame, within these bounds, that is the middle of the quietest 400 ms."""
    around = np.convolve(levels(samples), np.hanning(_PAUSE + 1), "same")
    return latest - int(np.argmin(around[latest:earliest:-1]))


def _best_cut(samples: Samples) -> int:
    latest = min(_LONGEST, len(samples) // FRAME - _SHORTEST_REST)
    return quietest(samples, _EARLIEST_CUT, latest) * FRAME


def cut_at_pauses(blocks: Iterable[Samples]) -> Iterator[Piece]:
    """Yield consecutive pieces of at most 30 s that together are the whole of the audio."""
    look_ahead = (_LONGEST + _SHORTEST_REST) * FRAME
    stream, waiting, position = iter(blocks), np.empty(0, np.float32), 0
    while True:
        gathered, length = [waiting], len(waiting)
        while length < look_ahead and (block := next(stream, None)) is not None:
            gathered.append(block)
            length += len(block)
        if not length:
            return
        waiting = np.concatenate(gathered)
        cut = length if length <= _LONGEST * FRAME else _best_cut(waiting[:look_ahead])
        yield Piece(position * 1000 // RATE, waiting[:cut])
        waiting, position = waiting[cut:], position + cut
