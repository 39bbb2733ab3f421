"""Error rates with their uncertainty, and the mistakes behind them."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from rapidfuzz.distance import Levenshtein

from speech.scoring import Edits

_DRAWS = 1000
# With fewer, drawing speakers gives intervals that are themselves a matter of luck.
FEWEST_SPEAKERS = 10


@dataclass(frozen=True)
class Estimate:
    """A percentage, and the bounds of its 95% interval. One clip alone gives no bounds."""

    value: float
    low: float | None
    high: float | None


def _units(speakers: Sequence[str]) -> NDArray[np.intp]:
    """One person's clips fail together, so people are drawn where there are enough."""
    names, numbers = np.unique(speakers, return_inverse=True)
    return numbers if len(names) >= FEWEST_SPEAKERS and all(speakers) else np.arange(len(speakers))


def ratio(errors: Sequence[float], sizes: Sequence[int], speakers: Sequence[str]) -> Estimate:
    """Bootstrap a pooled rate. Given two models' difference in errors, it is a paired test."""
    units = _units(speakers)
    totals = np.stack([np.bincount(units, each) for each in (errors, sizes)], axis=1)
    value, count = round(100 * sum(errors) / sum(sizes), 2), len(totals)
    if count < 2:
        return Estimate(value, None, None)
    random = np.random.default_rng(0)
    draws = np.array(
        [
            np.bincount(random.integers(count, size=count), minlength=count) @ totals
            for _ in range(_DRAWS)
        ]
    )
    return Estimate(
        value, *np.percentile(100 * draws[:, 0] / draws[:, 1], [2.5, 97.5]).round(2).tolist()
    )


def share(count: int, size: int) -> Estimate:
    """Wilson's interval, which is still wide where a small sample has no case at all."""
    z = 1.96
    middle = (count + z**2 / 2) / (size + z**2)
    reach = z * (count * (size - count) / size + z**2 / 4) ** 0.5 / (size + z**2)
    return Estimate(
        *(abs(round(100 * e, 1)) for e in (count / size, middle - reach, middle + reach))
    )


def rates(clips: Sequence[Edits], speakers: Sequence[str]) -> dict[str, Estimate]:
    words, characters = [each.words for each in clips], [each.characters for each in clips]
    return {
        "wer": ratio([each.of_words for each in clips], words, speakers),
        "cer": ratio([each.of_characters for each in clips], characters, speakers),
        "uwer": ratio([each.universal for each in clips], words, speakers),
    }


def confusions(pairs: Iterable[tuple[Sequence[str], Sequence[str]]]) -> Counter[tuple[str, str]]:
    """Count what was written for what was said, in letters or in words. Nothing is empty."""
    return Counter(
        (
            "" if edit.tag == "insert" else said[edit.src_pos],
            "" if edit.tag == "delete" else heard[edit.dest_pos],
        )
        for said, heard in pairs
        for edit in Levenshtein.editops(said, heard)
    )
