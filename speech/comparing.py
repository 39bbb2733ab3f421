"""Two versions of what was said, side by side: words' times, changes and distance."""

from collections.abc import Iterator, Sequence
from itertools import accumulate
from statistics import median
from typing import Any

import numpy as np
from rapidfuzz.distance import Levenshtein

from speech import marks
from speech.respellings import skeleton

# As a draft stores it: text, start_ms, end_ms and confidence.
Heard = Sequence[dict[str, Any]]

_UNFINISHED_BELOW = 0.7
_FEWEST_TO_KNOW, _UNTIL_KNOWN, _BEYOND_USUAL = 10, 0.5, 0.25


def carried_over(places: Sequence[int], text: str, other: str) -> list[int]:
    """Return where each place between the characters of `text` lies in `other`."""
    blocks = Levenshtein.opcodes(text, other).as_matching_blocks()
    pairs = dict(
        [(0, 0), *((b.a + step, b.b + step) for b in blocks for step in range(b.size + 1))]
    )
    return [round(each) for each in np.interp(places, list(pairs), list(pairs.values()))]


def timed(text: str, heard: Heard) -> list[dict[str, Any]]:
    """Give each of `marks.words` its time, and its confidence if it is as the model wrote it."""
    words = [marks.said(each[0]).lower() for each in marks.words(text)]
    own, theirs = "".join(words), "".join(each["text"] for each in heard)
    if not (own and theirs):
        return [{} for _ in words]
    if len(own) < _UNFINISHED_BELOW * len(theirs):
        theirs = theirs[: len(own) + 2]
    # The time at which each of the model's letters starts and ends.
    edges = [np.linspace(w["start_ms"], w["end_ms"], len(w["text"]) + 1).round() for w in heard]
    starts, ends = (np.concatenate([each[part] for each in edges]) for part in np.s_[:-1, 1:])
    firsts = accumulate((len(each["text"]) for each in heard), initial=0)
    sure = {(at, each["text"]): each["confidence"] for at, each in zip(firsts, heard, strict=False)}
    places = carried_over(list(accumulate(map(len, words), initial=0)), own, theirs)
    found = []
    for word, first, end in zip(words, places, places[1:], strict=False):
        start = min(first, len(starts) - 1)
        times = {"start_ms": int(starts[start]), "end_ms": int(ends[max(end - 1, start)])}
        found.append(times | {"confidence": sure.get((first, word))})
    return found


def changes(before: str, after: str) -> Iterator[tuple[str, str]]:
    """Yield runs of words, each as `same`, `removed` or `added`."""
    old, new = before.split(), after.split()
    at = to = 0
    for block in Levenshtein.opcodes(old, new).as_matching_blocks():
        runs = {
            "removed": old[at : block.a],
            "added": new[to : block.b],
            "same": new[block.b : block.b + block.size],
        }
        yield from ((change, " ".join(run)) for change, run in runs.items() if run)
        at, to = block.a + block.size, block.b + block.size


def mismatch(sentence: str, heard: str) -> float:
    """Return from 0 to 1 how far apart two texts are, with differences of spelling set aside."""
    return Levenshtein.normalized_distance(skeleton(sentence), skeleton(heard))


def misread_from(earlier: Sequence[float]) -> float:
    """Most clips are read rightly, so the median of their mismatch is how badly a model hears."""
    return median(earlier) + _BEYOND_USUAL if len(earlier) >= _FEWEST_TO_KNOW else _UNTIL_KNOWN
