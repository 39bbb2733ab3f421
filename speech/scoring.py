"""Word, character and universal word error rates."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise

from rapidfuzz.distance import Levenshtein

from speech.errors import InputError

# UWER's table is quadratic, so long texts are scored between runs of this many equal words.
_ANCHOR_WORDS = 4


@dataclass(frozen=True)
class Rates:
    """Percentages, pooled over all clips."""

    wer: float
    cer: float
    uwer: float
    clips: int
    words: int


@lru_cache(maxsize=65_536)
def _bigrams(word: str) -> frozenset[tuple[str, str]]:
    return frozenset(pairwise(word))


def _substitution(one: str, other: str) -> float:
    if one == other:
        return 0
    ours, theirs = _bigrams(one), _bigrams(other)
    return 1 - 2 * len(ours & theirs) / (len(ours) + len(theirs) or 1)


def _weighted_edits(said: Sequence[str], heard: Sequence[str]) -> float:
    heard_pairs = ["", *map("".join, pairwise(heard))]
    two_above: list[float] = []
    above: list[float] = list(range(len(heard) + 1))
    for i, word in enumerate(said):
        said_pair = said[i - 1] + word if i else ""
        row: list[float] = [i + 1]
        for j, other in enumerate(heard):
            cost = min(above[j + 1], row[j]) + 1
            if above[j] < cost:
                cost = min(cost, above[j] + _substitution(word, other))
            if heard_pairs[j] == word:
                cost = min(cost, above[j - 1] + 1 / len(word))
            if said_pair == other:
                cost = min(cost, two_above[j] + 1 / len(other))
            row.append(cost)
        two_above, above = above, row
    return above[-1]


def universal_edits(said: Sequence[str], heard: Sequence[str]) -> float:
    """Return UWER's edit cost (Ouzerrout 2024).

    An insertion or deletion costs 1; a substitution, 1 less the Dice similarity of the words'
    character bigrams; an exact split or merge of two words, 1 over the joined word's length.
    """
    total, i, j = 0.0, 0, 0
    for run in Levenshtein.opcodes(said, heard).as_matching_blocks():
        if run.size >= _ANCHOR_WORDS:
            total += _weighted_edits(said[i : run.a + 1], heard[j : run.b + 1])
            i, j = run.a + run.size - 1, run.b + run.size - 1
    return total + _weighted_edits(said[i:], heard[j:])


def error_rates(pairs: Iterable[tuple[str, str]]) -> Rates:
    """Score (reference, hypothesis) pairs with their text as given. Spaces count as characters."""
    clips = words = characters = word_edits = character_edits = 0
    weighted_edits = 0.0
    for reference, hypothesis in pairs:
        said, heard = reference.split(), hypothesis.split()
        clips += 1
        words += len(said)
        characters += len(reference)
        if reference != hypothesis:
            word_edits += Levenshtein.distance(said, heard)
            character_edits += Levenshtein.distance(reference, hypothesis)
            weighted_edits += universal_edits(said, heard)
    if not words:
        raise InputError("the reference has no words to score against")
    return Rates(
        wer=100 * word_edits / words,
        cer=100 * character_edits / characters,
        uwer=100 * weighted_edits / words,
        clips=clips,
        words=words,
    )
