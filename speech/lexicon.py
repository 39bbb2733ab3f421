"""Which words of a text are likely to be wrong, and what they may have been.

Most Quechua words are rare, so being unknown says little. A word is doubted when a small slip
would turn a likelier one into it. Likely means common, or made of common runs of letters.
"""

import heapq
import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import lru_cache
from math import exp, log

from rapidfuzz import process
from rapidfuzz.distance import Levenshtein

from speech import marks
from speech.convention import Convention
from speech.ngrams import Ngram

MOST_CORRECTIONS = 5
_MOST_WORDS, _LONGEST_WORD = 40_000, 40
# With 400 words to go by, half of a right text would be doubted.
FEWEST_WORDS = 2_000
_SHARE_KNOWN = 0.6
# What is written, what may have been said, and how rare that slip is, as a negative logarithm.
_SLIPS = [
    (re.compile(pattern), meant, rarity)
    for pattern, all_meant, rarity in [
        ("k", ["q", "h"], 3.5),
        ("q", ["k", "h"], 4),
        ("[cjg](?!h)", ["k", "q", "h"], 2),
        ("(?<=[kpqt])['h]?|(?<=ch)['h]?", ["", "h", "'"], 3.5),
        ("(?<![a-z])h?|(?<=s)h?", ["", "h"], 3.5),
        ("[mnñ]", ["m", "n", "ñ"], 3.5),
        ("[eéí]", ["i"], 1.5),
        ("[oóú]", ["u"], 1.5),
        ("á", ["a"], 1),
        ("i", ["y", "e"], 5),
        ("u", ["w", "o"], 5),
        ("y", ["i", "ll"], 5),
        ("ll?", ["l", "ll"], 4),
        ("sh?", ["ch"], 5),
        ("(?<=[aiu])[qnywsmk]?", ["", "q", "n", "y", "w"], 6),
    ]
    for meant in all_meant
]
_ANY_SLIP, _LOST_SPACE, _STRAY_SPACE = 7, 1.5, 3
_SLIPPED_AGAIN = 3
_DOUBTED_FROM = 0.1


@dataclass(frozen=True)
class Correction:
    """`text` is to replace the characters from `start` to `end`."""

    start: int
    end: int
    text: str


@dataclass(frozen=True)
class Opinion:
    is_doubtful: bool
    corrections: list[Correction]


def _slips(word: str) -> Iterator[tuple[str, float]]:
    for pattern, meant, rarity in _SLIPS:
        for match in pattern.finditer(word):
            if match[0] != meant and (other := word[: match.start()] + meant + word[match.end() :]):
                yield other, rarity


class Lexicon:
    def __init__(self, counts: Mapping[str, int], convention: Convention) -> None:
        self.convention, respelled = convention, Counter[str]()
        for word, count in counts.items():
            if len(word) <= _LONGEST_WORD and word.replace("'", "").isalpha():
                respelled[convention.word(word)] += count
        self.counts = dict(respelled.most_common(_MOST_WORDS))
        self.words, self.total = sorted(self.counts), sum(self.counts.values())
        self.letters = Ngram.of(self.words)
        self._likelihood = lru_cache(maxsize=100_000)(self._of_word)
        self._readings = lru_cache(maxsize=10_000)(self._ranked)

    def _of_word(self, word: str) -> float:
        known = self.counts.get(word, 0) / self.total
        return log(_SHARE_KNOWN * known + (1 - _SHARE_KNOWN) * self.letters.of_text(word) + 1e-300)

    def _score(self, reading: str) -> float:
        return sum(map(self._likelihood, reading.split(" ")))

    def _ranked(self, word: str) -> list[tuple[float, str]]:
        """Return what else the word may have been, with the logarithm of its odds against it."""
        odds, own = dict[str, float](), self._likelihood(word)
        rarities = dict[str, float]()

        def consider(reading: str, rarity: float) -> None:
            if reading != word and rarity < rarities.get(reading, 99):
                rarities[reading], odds[reading] = rarity, self._score(reading) - rarity - own

        near = process.extract(word, self.words, scorer=Levenshtein.distance, score_cutoff=2)
        for other, edits, _ in near:
            consider(other, _ANY_SLIP * edits)
        for other, rarity in _slips(word):
            consider(other, rarity)
        for at in range(2, len(word) - 1):
            if word[:at] in self.counts or word[at:] in self.counts:
                consider(f"{word[:at]} {word[at:]}", _LOST_SPACE)
        for best in heapq.nlargest(_SLIPPED_AGAIN, odds, key=odds.__getitem__):
            for other, rarity in _slips(best):
                consider(other, rarities[best] + rarity)
        return heapq.nlargest(MOST_CORRECTIONS, ((each, text) for text, each in odds.items()))

    def _odds(
        self, word: re.Match[str], following: re.Match[str] | None
    ) -> Iterator[tuple[float, Correction]]:
        written = word[0].lower()
        if (ruled := self.convention.word(written)) != written:
            yield 100, Correction(*word.span(), ruled)
        if len(self.words) < FEWEST_WORDS:
            return
        for odds, reading in self._readings(ruled):
            yield odds, Correction(*word.span(), self.convention.respell(reading))
        if following and word.string[word.end() : following.start()] == " ":
            second = following[0].lower()
            joined = self.convention.word(written + second)
            odds = self._score(joined) - _STRAY_SPACE - self._score(f"{written} {second}")
            yield odds, Correction(word.start(), following.end(), joined)

    def opinions(self, text: str) -> Iterator[Opinion]:
        """Yield one for each of `marks.words`. Spanish in braces is left alone."""
        words = list(marks.words(text))
        for word, following in zip(words, [*words[1:], None], strict=False):
            is_spanish = text.count("{", 0, word.end()) > text.count("}", 0, word.start())
            if is_spanish or len(word[0]) > _LONGEST_WORD or any(map(str.isdigit, word[0])):
                yield Opinion(False, [])
                continue
            ranked = sorted(self._odds(word, following), key=lambda each: -each[0])
            against = sum(exp(min(odds, 100)) for odds, _ in ranked)
            others = (each for _, each in ranked if each.text != word[0].lower())
            cased = (_cased(each, word[0]) for each in dict.fromkeys(others))
            yield Opinion(against / (1 + against) > _DOUBTED_FROM, list(cased)[:MOST_CORRECTIONS])

    def completions(self, start: str, most: int) -> list[str]:
        """Return the commonest words that begin so."""
        first, end = (bisect_left(self.words, start + last) for last in ("", "\uffff"))
        return heapq.nlargest(most, self.words[first:end], key=self.counts.__getitem__)


def _cased(correction: Correction, like: str) -> Correction:
    text = correction.text.capitalize() if like[0].isupper() else correction.text
    return Correction(correction.start, correction.end, text)
