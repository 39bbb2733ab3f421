"""Word, character and universal word error rates."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise, starmap

from rapidfuzz.distance import Levenshtein

from speech.errors import InputError

# UWER's table is quadratic, so long texts are scored between runs of this many equal words.
_ANCHOR_WORDS = 4


@dataclass(frozen=True, slots=True)
class Edits:
    """A reference's length, and how far a hypothesis is from it."""

    words: int
    characters: int
    of_words: int
    of_characters: int
    universal: float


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


def edits(reference: str, hypothesis: str) -> Edits:
    """Count with the texts as given. Spaces count as characters."""
    said, heard = reference.split(), hypothesis.split()
    if reference == hypothesis:
        return Edits(len(said), len(reference), 0, 0, 0)
    of_words, of_characters = map(
        Levenshtein.distance, (said, reference), (heard, hypothesis), strict=True
    )
    return Edits(len(said), len(reference), of_words, of_characters, universal_edits(said, heard))


def error_rates(pairs: Iterable[tuple[str, str]]) -> Rates:
    """Score (reference, hypothesis) pairs."""
    clips = list(starmap(edits, pairs))
    if not (words := sum(each.words for each in clips)):
        raise InputError("the reference has no words to score against")
    characters = sum(each.characters for each in clips)
    return Rates(
        wer=100 * sum(each.of_words for each in clips) / words,
        cer=100 * sum(each.of_characters for each in clips) / characters,
        uwer=100 * sum(each.universal for each in clips) / words,
        clips=len(clips),
        words=words,
    )
