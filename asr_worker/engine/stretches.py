"""What a model is given to hear: audio without its silences, cut at pauses."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, pairwise

import numpy as np
from numpy.typing import NDArray

from speech import pauses
from speech.audio import Samples
from speech.pauses import FRAME, FRAME_MS

Frames = NDArray[np.int32]


@dataclass(frozen=True)
class Cutting:
    """How much a model hears at once, and how far it hears past a cut on each side."""

    longest_ms: int
    context_ms: int


CTC_CUTTING = Cutting(longest_ms=12_000, context_ms=200)


@dataclass(frozen=True)
class Stretch:
    """`places` says where in the file each 20 ms comes from. It is -1 for mere context."""

    samples: Samples
    places: Frames

    def __getitem__(self, frames: slice) -> Stretch:
        return Stretch(self.samples.reshape(-1, FRAME)[frames].ravel(), self.places[frames])

    def __len__(self) -> int:
        return len(self.places)


def normalised(samples: Samples) -> Samples:
    """Return the samples with zero mean and unit variance, as most wav2vec2 models take them."""
    centred = samples - samples.mean()
    return np.asarray(centred / np.sqrt(centred.var() + np.float32(1e-7)), np.float32)


_NOTHING = Stretch(np.empty(0, np.float32), np.empty(0, np.int32))


def _joined(*parts: Stretch) -> Stretch:
    return Stretch(
        np.concatenate([part.samples for part in parts]),
        np.concatenate([part.places for part in parts]),
    )


def _as_context(part: Stretch) -> Stretch:
    return Stretch(part.samples, np.full_like(part.places, -1))


def _sounding(piece: pauses.Piece) -> Stretch:
    kept = np.flatnonzero(pauses.sounding(piece.samples)).astype(np.int32)
    return Stretch(pauses.frames(piece.samples)[kept].ravel(), kept + piece.start_ms // FRAME_MS)


def _cut(parts: Iterable[Stretch], longest: int) -> Iterator[Stretch]:
    waiting, shortest = _NOTHING, longest // 3
    for part in chain(parts, [None]):
        waiting = waiting if part is None else _joined(waiting, part)
        while len(waiting) > longest + (0 if part is None else shortest):
            latest = min(longest, len(waiting) - shortest)
            cut = pauses.quietest(waiting[: latest + shortest].samples, shortest, latest)
            yield waiting[:cut]
            waiting = waiting[cut:]
    if len(waiting):
        yield waiting


def stretches(blocks: Iterable[Samples], cutting: Cutting) -> Iterator[Stretch]:
    """Yield every 20 ms that may hold speech exactly once, in memory that does not grow."""
    # Floating-point files can hold any number, and half precision cannot.
    bounded = (np.clip(block, -1e4, 1e4) for block in blocks)
    parts = _cut(map(_sounding, pauses.cut_at_pauses(bounded)), cutting.longest_ms // FRAME_MS)
    context, before = cutting.context_ms // FRAME_MS, _NOTHING
    for part, after in pairwise(chain(parts, [_NOTHING])):
        yield _joined(_as_context(before), part, _as_context(after[:context]))
        before = part[len(part) - context :]
