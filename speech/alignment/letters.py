"""What a model heard, letter by letter, with differences of spelling set aside."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from speech import marks
from speech.respellings import skeleton

# It stands for any letter: a digit is said as some seven that the text does not show.
ANY = "*"
_word = lru_cache(maxsize=100_000)(skeleton)


class Heard(Protocol):
    @property
    def text(self) -> str: ...
    @property
    def start_ms(self) -> int: ...
    @property
    def end_ms(self) -> int: ...
    @property
    def pieces(self) -> Sequence[Heard]: ...


def spelt(text: str) -> str:
    letters = "".join(map(_word, marks.said(text).split()))
    return re.sub(r"\d{1,4}", lambda digits: ANY * 7 * len(digits[0]), letters)


@dataclass(frozen=True)
class Letters:
    text: str
    starts: NDArray[np.int64]
    ends: NDArray[np.int64]
    words: NDArray[np.int64]
    """Which of the heard words each belongs to."""

    @classmethod
    def of(cls, heard: Sequence[Heard]) -> Letters:
        """The letters between two pauses share that time equally."""
        owners = np.array(
            [at for at, each in enumerate(heard) for _ in each.pieces or [each]], np.int64
        )
        heard = [piece for word in heard for piece in word.pieces or [word]]
        texts = [spelt(each.text) for each in heard]
        sizes = np.array([len(each) for each in texts], np.int64)
        words = np.repeat(np.arange(len(texts)), sizes)
        places = np.arange(len(words)) - (sizes.cumsum() - sizes)[words]
        times = np.array([(each.start_ms, each.end_ms) for each in heard], np.int64).reshape(-1, 2)
        first, last = times[words].T
        starts, ends = (first + (last - first) * (places + n) // sizes[words] for n in (0, 1))
        return cls("".join(texts), starts, ends, owners[words])

    @property
    def pauses(self) -> NDArray[np.int64]:
        """Return the milliseconds before each letter, and none after the last."""
        return np.concatenate([[0], self.starts[1:] - self.ends[:-1], [0]]).clip(0)
