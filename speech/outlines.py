"""How a take's loudness rises and falls, which another encoding or volume leaves as it is."""

import numpy as np
from numpy.typing import NDArray

from speech.audio import Samples

_FRAMES, _DEPTH_DB, _VOICE_DB = 600, 35, 20
_SHIFT_FRAMES, _STEP = 12, 3
# In 40 real clips, no two stretches of 1.25 s passed 0.81. Single words reached 0.99.
_SAME, _LEAST_VOICED = 0.9, 60


def outline(loudness: Samples) -> bytes:
    """Keep the first 12 s in quarters of a decibel, but not the quiet, which encoders change."""
    start = loudness[:_FRAMES]
    above = (start - start.max() + _DEPTH_DB).clip(0)
    return bytes((4 * above).round().astype(np.uint8))


def _changes(levels: bytes) -> NDArray[np.float64]:
    smooth = np.convolve(np.frombuffer(levels, np.uint8), np.ones(_STEP))
    changes = smooth[_STEP:] - smooth[:-_STEP]
    return np.asarray(changes / (np.linalg.norm(changes) or 1))


def likeness(one: bytes, other: bytes) -> float:
    """Return the best correlation of their changes, with either up to a quarter second late."""
    first, second = _changes(one), _changes(other)
    scores, together = np.correlate(first, second, "full"), len(second) - 1
    return float(scores[max(together - _SHIFT_FRAMES, 0) : together + _SHIFT_FRAMES + 1].max())


def is_same(one: bytes, other: bytes) -> bool:
    voiced = np.count_nonzero(np.frombuffer(one, np.uint8) > 4 * (_DEPTH_DB - _VOICE_DB))
    return bool(voiced >= _LEAST_VOICED) and likeness(one, other) >= _SAME
