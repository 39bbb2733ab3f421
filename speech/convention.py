"""A community's own choice among spellings. Rimay applies it, and has none of its own."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache

from speech import marks
from speech.spelling import bare

WORD, START, END, ANYWHERE = "word", "start", "end", "anywhere"

_WORDS = re.compile(r"\w+(?:'+\w+)*")
# Many write the vowels i and u as they sound beside a q.
_LOWERED = re.compile(r"[eo](?=.?q)|(?<=q)[eo]|(?<=q.)[eo]")


@dataclass(frozen=True)
class Rule:
    """One that changes nothing shields its letters from shorter rules."""

    scope: str
    written: str
    becomes: str


class Convention:
    """Rules match whole letters of the alphabet, so one for `h` leaves `ch` alone.

    A word is read once, from the left. At each letter the longest rule wins, then the narrowest.
    """

    def __init__(self, rules: Iterable[Rule] = (), alphabet: str = "") -> None:
        self.rules = {(rule.scope, rule.written): rule.becomes for rule in rules}
        self.alphabet = set(alphabet.casefold().split())
        longest_first = sorted(self.alphabet, key=len, reverse=True)
        self._letters = re.compile("|".join([*map(re.escape, longest_first), "."]))
        self._any_rule = re.compile("|".join(re.escape(written) for _, written in self.rules))
        self._longest = max((len(written) for _, written in self.rules), default=0)
        self.word = lru_cache(maxsize=100_000)(self._word)

    def _matches(self, letters: list[str], start: int) -> Iterator[tuple[str, int]]:
        for end in range(min(len(letters), start + self._longest), start, -1):
            is_first, is_last = start == 0, end == len(letters)
            scopes = {WORD: is_first and is_last, START: is_first, END: is_last, ANYWHERE: True}
            written = "".join(letters[start:end])
            for scope, fits in scopes.items():
                if fits and (scope, written) in self.rules:
                    yield self.rules[scope, written], end
        yield letters[start], start + 1

    def _word(self, word: str) -> str:
        if not self._any_rule.search(word):
            return word
        letters, parts, at = self._letters.findall(word), [], 0
        while at < len(letters):
            part, at = next(self._matches(letters, at))
            parts.append(part)
        return "".join(parts)

    def respell(self, text: str) -> str:
        """Apply the rules to lower-case text, as models write it."""
        return _WORDS.sub(lambda match: self.word(match[0]), text) if self.rules else text

    def normalise(self, text: str) -> str:
        return self.respell(bare(marks.said(text)))

    def count_letters(self, text: str) -> Counter[str]:
        return Counter(self._letters.findall(text.casefold()))

    def is_mixed(self, normalised: str) -> bool:
        """Tell whether some word needs a letter that the alphabet lacks, as most Spanish does."""
        letters = self._letters.findall(_LOWERED.sub("i", normalised))
        return any(each.isalpha() and each not in self.alphabet for each in letters)
