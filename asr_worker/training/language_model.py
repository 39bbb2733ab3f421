"""Give a CTC model an n-gram of its training text, if dev shows that it gains by one."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache, reduce
from pathlib import Path

from rapidfuzz.distance import Levenshtein

from asr_worker.engine.search import Search, Weights
from asr_worker.engine.sources import NGRAM
from asr_worker.engine.words import Numbers, written
from asr_worker.training.examples import Example
from speech import intervals
from speech.ngrams import Ngram

_USUAL = Weights(ngram=0.8, blank=-0.5, space=0.5)
# A heavier n-gram drops letters unless the blank is made dearer, so those two move together.
_STEPS = [(0.4, -0.5, 0), (0, 0, 0.5), (0, -0.5, 0), (0.4, 0, 0)]
_MOST_ROUNDS = 3


@dataclass(frozen=True)
class Dev:
    """Clips, and how likely a model holds each symbol in each of their frames."""

    examples: Sequence[Example]
    likelihoods: Sequence[Numbers]
    spellings: Sequence[str]

    def errors(self, search: Search | None = None, weights: Weights = _USUAL) -> list[int]:
        paths = (search.path(p, weights) if search else p.argmax(axis=1) for p in self.likelihoods)
        texts = (written(path, self.spellings) for path in paths)
        return list(
            map(Levenshtein.distance, (each.text for each in self.examples), texts, strict=True)
        )

    def rate(self, errors: Sequence[int]) -> intervals.Estimate:
        sizes = [len(each.text) for each in self.examples]
        return intervals.ratio(errors, sizes, [each.speaker for each in self.examples])

    def gain(self, before: Sequence[int], after: Sequence[int]) -> intervals.Estimate:
        return self.rate([one - other for one, other in zip(before, after, strict=True)])


def _tuned(dev: Dev, search: Search) -> tuple[list[int], Weights]:
    """Some weights always win on a small dev, so the usual ones stay unless they surely lose."""
    errors, best = cache(lambda weights: dev.errors(search, weights)), _USUAL
    for ngram, blank, space in _STEPS * _MOST_ROUNDS:
        for sign in (1, -1):
            moved = Weights(
                round(best.ngram + sign * ngram, 1),
                best.blank + sign * blank,
                best.space + sign * space,
            )
            if moved.ngram > 0 and sum(errors(moved)) < sum(errors(best)):
                best = moved
                break
    if (dev.gain(errors(_USUAL), errors(best)).low or 0) <= 0:
        best = _USUAL
    return errors(best), best


def add(folder: Path, texts: Iterable[str], base: Path, dev: Dev) -> str:
    """Try one of these texts, mixed with any in the folder `base`. Say what came of it."""
    found = [Ngram.read(file.read_text("utf-8")) for file in base.glob(NGRAM)]
    # A sentence that was read twenty times is no likelier to be said.
    if unseen := sorted(set(texts) - {"", *(each.text for each in dev.examples)}):
        found.append(Ngram.of(unseen))
    if not found:
        return "no n-gram, for lack of text"
    (file := folder / NGRAM).write_text("".join(reduce(Ngram.mixed, found).arpa()), "utf-8")
    errors, weights = _tuned(dev, Search(file, dev.spellings))
    if sum(errors) >= sum(dev.errors()):
        file.unlink()
        return "no n-gram, since dev shows no gain"
    weights.write(folder)
    return f"an n-gram takes it to {dev.rate(errors).value:.2f}"
