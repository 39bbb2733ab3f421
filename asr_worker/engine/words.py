"""Words with times and confidence, and how a CTC model's frames become them."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from math import exp, sqrt

import numpy as np
from numpy.typing import NDArray

from asr_worker.engine.stretches import Frames
from speech.pauses import FRAME_MS
from speech.spelling import tidy

Numbers = NDArray[np.float32]
_PAUSE = 140 // FRAME_MS


@dataclass(frozen=True)
class Word:
    text: str
    start_ms: int
    end_ms: int
    confidence: float
    pieces: tuple[Word, ...] = field(default=(), compare=False, repr=False)
    """Its parts, if it has pauses inside: a model often writes no space between two sentences."""


def sentence(words: Sequence[Word]) -> str:
    return " ".join(word.text for word in words)


def timed_word(text: str, places: Frames, confidence: float) -> Word:
    """A word that seems to reach across a removed silence lies on the side that has most of it."""
    if places[-1] - places[0] > 2 * len(places):
        places = max(np.split(places, np.flatnonzero(np.diff(places) > 2) + 1), key=len)
    start, end = int(places[0]) * FRAME_MS, (int(places[-1]) + 1) * FRAME_MS
    return Word(tidy(text).lower(), start, end, round(confidence, 3))


def probabilities(logits: Numbers) -> Numbers:
    raised = np.exp(logits - logits.max(axis=1, keepdims=True))
    return np.asarray(raised / raised.sum(axis=1, keepdims=True))


@dataclass(frozen=True)
class Symbols:
    """Each frame's chosen symbol, how likely another letter was, and its place in the file."""

    best: NDArray[np.int64]
    doubt: Numbers
    places: Frames

    @classmethod
    def of(
        cls,
        likelihoods: Numbers,
        best: NDArray[np.int64],
        places: Frames,
        writes: NDArray[np.bool_],
    ) -> Symbols:
        """Spread a model's frames over a stretch's places, and drop those of its context."""
        frames = np.arange(len(best))
        places = places[frames * len(places) // len(best)]
        own = places >= 0
        # Doubt between a letter and the blank is mostly about when the letter comes.
        doubt = likelihoods[:, writes].sum(axis=1) - likelihoods[frames, best] * writes[best]
        return cls(best[own], doubt[own].clip(0), places[own])


def read_frames(parts: Sequence[Symbols], spellings: Sequence[str]) -> list[Word]:
    """Collapse consecutive stretches into words as one, so that a word may cross a cut.

    `spellings` holds what each symbol writes: nothing for the blank, and a leading space for one
    that begins a new word. A word's confidence falls with the doubt in its frames, divided by the
    root of its length: the plain sum would only find the long words.
    """
    if not parts:
        return []
    best = np.concatenate([part.best for part in parts])
    places = np.concatenate([part.places for part in parts])
    starts = np.flatnonzero(np.diff(best, prepend=-1))
    ends = np.append(starts[1:], len(best))
    doubts = np.concatenate([part.doubt for part in parts])

    spelt = [spellings[symbol] for symbol in best[starts].tolist()]
    word_number = np.cumsum([each[:1] == " " for each in spelt])
    letters = np.flatnonzero([each not in ("", " ") for each in spelt])
    if not len(letters):
        return []
    firsts = np.flatnonzero(np.diff(word_number[letters], prepend=-1))
    lasts = np.append(firsts[1:], len(letters)) - 1
    resumptions = letters[1:][places[starts[letters[1:]]] - places[ends[letters[:-1]] - 1] > _PAUSE]
    words = []
    for first, last in zip(letters[firsts].tolist(), letters[lasts].tolist(), strict=True):
        text, frames = "".join(spelt[first : last + 1]), slice(starts[first], ends[last])
        sure = exp(-float(doubts[frames].sum()) / sqrt(len(text)))
        words.append(timed_word(text, places[frames], max(sure, 0.001)))
        inner = resumptions[slice(*resumptions.searchsorted([first, last], "right"))]
        if len(inner):
            bounds = zip(
                [first, *inner], [*letters[letters.searchsorted(inner) - 1], last], strict=True
            )
            pieces = (
                timed_word("".join(spelt[a : b + 1]), places[starts[a] : ends[b]], sure)
                for a, b in bounds
            )
            words[-1] = replace(words[-1], pieces=tuple(pieces))
    return words


def written(path: NDArray[np.int64], spellings: Sequence[str]) -> str:
    """Return what a symbol for each frame spells."""
    symbols = Symbols(path, np.zeros(len(path), np.float32), np.arange(len(path), dtype=np.int32))
    return sentence(read_frames([symbols], spellings))
