"""Text on the screen: two short lines at a time, while it is said and for long enough to read."""

import math
import textwrap
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise

import numpy as np

from asr_worker.engine.words import Word

LINE, SHORTEST_MS, LONGEST_MS, CHARACTERS_A_SECOND = 42, 834, 7000, 17
# No cue stays up across a pause as long as this.
PAUSE_MS = 1200
# A place to break counts as so many characters better after a comma, or at a breath.
_AT_PUNCTUATION, _BREATH_MS = 14, 250


@dataclass(frozen=True)
class Cue:
    start_ms: int
    end_ms: int
    text: str


def _closes(word: str) -> bool:
    return word[-1] in ",;:.!?…»"


def on_two_lines(words: Sequence[str]) -> str | None:
    """Return the words on one line, or on two that are about as long. None if they do not fit."""
    text = " ".join(words)
    if len(text) <= LINE:
        return text
    breaks = [
        (abs(len(text) - 2 * end) - _AT_PUNCTUATION * _closes(word), end - 1)
        for word, end in zip(words, accumulate(len(each) + 1 for each in words), strict=True)
        if len(text) - LINE <= end <= LINE + 1
    ]
    return f"{text[: min(breaks)[1]]}\n{text[min(breaks)[1] + 1 :]}" if breaks else None


def _edges(texts: Sequence[str]) -> list[int]:
    return [0, *accumulate(len(each) + 1 for each in texts)]


def _timed(texts: Sequence[str], said: Sequence[Word]) -> list[Cue]:
    """Time each word by how far through its sentence it is: a translation has its own order."""
    spoken, written = np.array(_edges([each.text for each in said])), np.array(_edges(texts))
    places = np.column_stack([spoken[:-1], spoken[1:] - 0.01]).ravel()
    times = np.maximum.accumulate([ms for each in said for ms in (each.start_ms, each.end_ms)])
    scaled = written * spoken[-1] / written[-1]
    starts, ends = (
        np.interp(scaled[:-1], places, times),
        np.interp(scaled[1:] - 0.01, places, times),
    )
    return [Cue(round(a), round(b), text) for a, b, text in zip(starts, ends, texts, strict=True)]


def _between_pauses(texts: list[str], said: Sequence[Word]) -> Iterator[list[Cue]]:
    pauses = [
        at for at in range(1, len(said)) if said[at].start_ms - said[at - 1].end_ms >= PAUSE_MS
    ]
    spoken, written = _edges([each.text for each in said]), np.array(_edges(texts))
    cuts = [
        max(int(abs(written - spoken[at] * written[-1] / spoken[-1]).argmin()), 1) for at in pauses
    ]
    runs = pairwise([0, *pauses, len(said)])
    for (first, end), run in zip(pairwise([0, *cuts, len(texts)]), runs, strict=True):
        if first < end:
            yield _timed(texts[first:end], said[slice(*run)])


def _divided(words: Sequence[Cue]) -> Iterator[Cue]:
    texts, length_ms = [each.text for each in words], words[-1].end_ms - words[0].start_ms
    if (lines := on_two_lines(texts)) and (length_ms <= LONGEST_MS or len(words) == 1):
        yield Cue(words[0].start_ms, words[-1].end_ms, lines)
        return
    edges = _edges(texts)
    parts = max(math.ceil(edges[-1] / (1.7 * LINE)), math.ceil(length_ms / LONGEST_MS), 2)
    even = edges[-1] * (parts // 2) / parts

    def badness(at: int) -> float:
        is_breath = words[at].start_ms - words[at - 1].end_ms >= _BREATH_MS
        return abs(edges[at] - even) - _AT_PUNCTUATION * (_closes(texts[at - 1]) or is_breath)

    cut = min(range(1, len(words)), key=badness)
    yield from _divided(words[:cut])
    yield from _divided(words[cut:])


def lay_out(text: str, said: Sequence[Word], after_ms: int, before_ms: float) -> list[Cue]:
    """Show all of a text over the speech that it stands for, between the cues around it.

    A cue stays up after its speech until it can have been read, if nothing follows. Only where
    cues would otherwise flash by do they run past `before_ms`, and delay what comes next.
    """
    texts = [part for word in text.split() for part in textwrap.wrap(word, LINE)]
    if not texts:
        return []
    wanted = [cue for run in _between_pauses(texts, said) for cue in _divided(run)]
    cues = []
    for cue, room in zip(wanted, [*(each.start_ms for each in wanted[1:]), before_ms], strict=True):
        start = max(cue.start_ms, after_ms)
        read = start + 1000 * len(cue.text) // CHARACTERS_A_SECOND
        after_ms = max(
            int(min(max(cue.end_ms, read), room, start + LONGEST_MS)), start + SHORTEST_MS
        )
        cues.append(Cue(start, after_ms, cue.text))
    return cues
