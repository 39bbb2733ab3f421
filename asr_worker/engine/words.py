"""From a CTC model's frames to words with times and confidence."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from speech.spelling import tidy


@dataclass(frozen=True)
class Word:
    text: str
    start_ms: int
    end_ms: int
    confidence: float


def sentence(words: Sequence[Word]) -> str:
    return " ".join(word.text for word in words)


def read_frames(
    best: NDArray[np.int64],
    probability: NDArray[np.float32],
    spellings: Sequence[str],
    frame_ms: float,
) -> list[Word]:
    """Collapse each frame's best symbol into words.

    `spellings` holds what each symbol writes: nothing for the blank, and a leading space for one
    that begins a new word. A word is as sure as its least sure letter.
    """
    starts = np.flatnonzero(np.diff(best, prepend=-1))
    groups: list[list[tuple[str, int, int]]] = [[]]
    for start, end in zip(starts.tolist(), [*starts[1:].tolist(), len(best)], strict=False):
        spelling = spellings[best[start]]
        if spelling.startswith(" "):
            groups.append([])
        if letters := spelling.strip():
            groups[-1].append((letters, start, end))
    return [
        Word(
            text=tidy("".join(letters for letters, _, _ in group)).lower(),
            start_ms=round(group[0][1] * frame_ms),
            end_ms=round(group[-1][2] * frame_ms),
            confidence=round(min(float(probability[a:b].max()) for _, a, b in group), 3),
        )
        for group in groups
        if group
    ]
