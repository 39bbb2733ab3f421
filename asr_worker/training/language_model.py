"""Give a CTC model an n-gram of its training text, if dev shows that it gains by one."""

import shutil
import tempfile
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

from rapidfuzz.distance import Levenshtein

from asr_worker.engine.decoding import Search, Weights, can_search
from asr_worker.engine.sources import NGRAM
from asr_worker.engine.words import Numbers, written
from asr_worker.training.examples import Example
from speech import intervals, ngrams

_START = Weights(ngram=0.8, blank=0, space=0)
# A heavier n-gram drops letters unless the blank is made dearer, so those two move together.
_STEPS = [(0.4, -0.5, 0), (0, 0, 0.5), (0, -0.5, 0), (0.4, 0, 0)]
_MOST_ROUNDS = 3


@dataclass(frozen=True)
class Dev:
    """Clips, and how likely a model holds each symbol in each of their frames."""

    examples: Sequence[Example]
    likelihoods: Sequence[Numbers]
    spellings: Sequence[str]

    def errors(self, search: Search | None = None, weights: Weights = _START) -> list[int]:
        paths = (search.path(p, weights) if search else p.argmax(axis=1) for p in self.likelihoods)
        texts = (written(path, self.spellings) for path in paths)
        return list(map(Levenshtein.distance, (each.text for each in self.examples), texts))

    def rate(self, errors: Sequence[int]) -> intervals.Estimate:
        sizes = [len(each.text) for each in self.examples]
        return intervals.ratio(errors, sizes, [each.speaker for each in self.examples])


def _tuned(dev: Dev, arpa: Path) -> tuple[list[int], Weights, Path]:
    search, best = Search(arpa, dev.spellings), _START
    errors = cache(lambda weights: dev.errors(search, weights))
    for ngram, blank, space in _STEPS * _MOST_ROUNDS:
        for sign in (1, -1):
            moved = replace(
                best,
                ngram=round(best.ngram + sign * ngram, 1),
                blank=best.blank + sign * blank,
                space=best.space + sign * space,
            )
            if moved.ngram > 0 and sum(errors(moved)) < sum(errors(best)):
                best = moved
                break
    return errors(best), best, arpa


def add(folder: Path, texts: Iterable[str], inherited: Path, dev: Dev) -> str:
    """Try one of these texts, and the one in the folder `inherited`. Say what came of it."""
    if not can_search():
        return "no n-gram, since flashlight-text is not installed"
    # A sentence that was read twenty times is no likelier to be said.
    unseen = sorted(set(texts) - {"", *(each.text for each in dev.examples)})
    with tempfile.TemporaryDirectory() as scratch:
        files = list(inherited.glob(NGRAM))
        if unseen:
            files.append(Path(scratch, NGRAM))
            files[-1].write_text("".join(ngrams.arpa(unseen)), "utf-8")
        if not files:
            return "no n-gram, for lack of text"
        errors, weights, file = min((_tuned(dev, each) for each in files), key=lambda t: sum(t[0]))
        gain = dev.rate(
            [before - after for before, after in zip(dev.errors(), errors, strict=True)]
        )
        if (gain.low or 0) <= 0:
            return "no n-gram, since dev shows no sure gain"
        shutil.copyfile(file, folder / NGRAM)
    weights.write(folder)
    return f"an n-gram takes it to {dev.rate(errors).value:.2f}"
