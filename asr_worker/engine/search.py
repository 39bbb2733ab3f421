"""A CTC beam search that weighs what a model hears against an n-gram of letters."""

import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from functools import lru_cache
from math import exp, log1p, log10
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from asr_worker.engine.sources import NGRAM_WEIGHTS
from asr_worker.engine.words import Numbers
from speech.ngrams import END, SPACE, START, Gram, Ngram

_BEAM, _SYMBOLS_TRIED = 12, 8
# How far, in log probability, a symbol may be behind its frame's best, and a path behind the best.
_SYMBOL_LEEWAY, _LEEWAY = 5, 7

# A frame's symbol, and the trail before it.
type Trail = tuple[int, Trail] | None
# Its log probability, that of its likeliest trail's last step, its n-gram context, and that trail.
type Candidate = tuple[float, float, Gram, Trail]
# The number of what has been written, and the last frame's symbol.
type Beam = dict[tuple[int, int], Candidate]


@dataclass(frozen=True)
class Weights:
    """Added to a path's log probability: its n-gram's log10 so often, and these for each frame."""

    ngram: float
    blank: float
    space: float

    def write(self, folder: Path) -> None:
        (folder / NGRAM_WEIGHTS).write_text(json.dumps(asdict(self)))


def _pruned(beam: Beam) -> Beam:
    """Texts that end alike have the same future, so only the likeliest of them stays."""
    ranked = sorted(beam.items(), key=lambda each: -each[1][0])
    kept: Beam = {}
    endings, least = set(), ranked[0][1][0] - _LEEWAY
    for key, candidate in ranked:
        if candidate[0] < least or len(kept) == _BEAM:
            break
        if (ending := (candidate[2], key[1])) not in endings:
            endings.add(ending)
            kept[key] = candidate
    return kept


class Search:
    def __init__(self, arpa: Path, spellings: Sequence[str]) -> None:
        self.blank, self.space = spellings.index(""), spellings.index(" ")
        self.names = [each.replace(" ", SPACE) for each in spellings]
        self.ngram = Ngram.read(arpa.read_text("utf-8"))
        self.step = lru_cache(100_000)(self._step)

    def _step(self, context: Gram, name: str) -> tuple[float, Gram]:
        likelihood, context = self.ngram.step(context, name)
        return log10(likelihood), context

    def _choices(self, likelihoods: Numbers, weights: Weights) -> list[list[tuple[int, float]]]:
        """Return each frame's symbols that are worth trying, with their log probabilities."""
        scores = np.log(np.maximum(likelihoods, 1e-30))
        scores[:, self.blank] += weights.blank
        scores[:, self.space] += weights.space
        order = np.argsort(-scores, axis=1)[:, :_SYMBOLS_TRIED]
        best = np.take_along_axis(scores, order, axis=1)
        counts = (best > best[:, :1] - _SYMBOL_LEEWAY).sum(axis=1)
        frames = zip(order.tolist(), best.tolist(), counts.tolist(), strict=True)
        return [list(zip(symbols[:n], own[:n], strict=True)) for symbols, own, n in frames]

    def path(self, likelihoods: Numbers, weights: Weights) -> NDArray[np.int64]:
        """Return a symbol for each frame. Paths that write the same text add up."""
        texts: dict[tuple[int, int], int] = {}
        beam: Beam = {(0, self.space): (0, 0, (START,), None)}
        for choices in self._choices(likelihoods, weights):
            before, beam = beam, {}
            for (text, last), (so_far, _, context, trail) in before.items():
                for symbol, heard in choices:
                    key, score, then = (text, symbol), so_far + heard, context
                    if symbol != last and symbol != self.blank:
                        expected, then = self.step(context, self.names[symbol])
                        score += weights.ngram * expected
                        key = texts.setdefault(key, len(texts) + 1), symbol
                    if (twin := beam.get(key)) is None:
                        beam[key] = score, score, then, (symbol, trail)
                        continue
                    both = max(score, twin[0]) + log1p(exp(-abs(score - twin[0])))
                    beam[key] = (
                        (both, score, then, (symbol, trail))
                        if score > twin[1]
                        else (both, *twin[1:])
                    )
            beam = _pruned(beam)
        *_, trail = max(beam.values(), key=lambda e: e[0] + weights.ngram * self.step(e[2], END)[0])
        symbols = []
        while trail:
            symbol, trail = trail
            symbols.append(symbol)
        return np.array(symbols[::-1], np.int64)
