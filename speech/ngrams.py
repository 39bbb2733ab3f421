"""An n-gram model of letters, which suits a language whose words seldom come twice."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from math import log10, prod

SPACE = "|"
START, END, _UNKNOWN = "<s>", "</s>", "<unk>"
_ORDER = 6
_DISCOUNT, _TINY = 0.85, 1e-6

Gram = tuple[str, ...]


def _counts(texts: Iterable[str]) -> list[Counter[Gram]]:
    """Below the top order, a gram counts once for each symbol that it has followed."""
    counts = [Counter[Gram]() for _ in range(_ORDER)]
    for text in texts:
        symbols = (START, *text.replace(" ", SPACE), END)
        for end in range(2, len(symbols) + 1):
            gram = symbols[max(0, end - _ORDER) : end]
            counts[len(gram) - 1][gram] += 1
    for order in range(_ORDER - 1, 0, -1):
        counts[order - 1].update(gram[1:] for gram in counts[order])
    counts[0][(_UNKNOWN,)] = 1
    return counts


@dataclass(frozen=True)
class Ngram:
    """How likely each gram's last symbol is after the rest, and the weight of unseen ones."""

    probability: dict[Gram, float]
    backoff: dict[Gram, float]

    @classmethod
    def of(cls, texts: Iterable[str]) -> Ngram:
        """Estimate one with interpolated Kneser-Ney smoothing."""
        counts, model = _counts(texts), cls({(START,): 1e-99}, {})
        for grams in counts:
            following = defaultdict(list)
            for gram, count in grams.items():
                following[gram[:-1]].append(count)
            totals = {before: sum(own) for before, own in following.items()}
            for before, own in following.items():
                model.backoff[before] = _DISCOUNT * len(own) / totals[before]
            for gram, count in grams.items():
                lower = model.probability[gram[1:]] if gram[1:] else 1 / len(grams)
                share = (count - _DISCOUNT) / totals[gram[:-1]]
                model.probability[gram] = share + model.backoff[gram[:-1]] * lower
        return model

    @classmethod
    def read(cls, arpa: str) -> Ngram:
        model = cls({}, {})
        for own, gram, *rest in (line.split("\t") for line in arpa.split("\n") if "\t" in line):
            model.probability[key := tuple(gram.split(" "))] = 10 ** float(own)
            model.backoff.update((key, 10 ** float(each)) for each in rest)
        return model

    def _likelihood(self, gram: Gram) -> float:
        if gram in self.probability or len(gram) == 1:
            return self.probability.get(gram, 0)
        return self.backoff.get(gram[:-1], 1) * self._likelihood(gram[1:])

    def step(self, context: Gram, symbol: str) -> tuple[float, Gram]:
        """Return how likely a symbol is, and as much of the new context as can matter."""
        gram = (*context, symbol if (symbol,) in self.probability else _UNKNOWN)
        then = gram[1 - _ORDER :]
        while then and then not in self.backoff:
            then = then[1:]
        return self._likelihood(gram), then

    def of_text(self, text: str) -> float:
        symbols = (START, *text.replace(" ", SPACE), END)
        grams = (symbols[max(0, end - _ORDER) : end] for end in range(2, len(symbols) + 1))
        return prod(self._likelihood(gram) or _TINY for gram in grams)

    def mixed(self, other: Ngram) -> Ngram:
        """Return the mean of two, so that a little new text counts as much as all the old."""
        grams = self.probability | other.probability
        model = Ngram({g: (self._likelihood(g) + other._likelihood(g)) / 2 for g in grams}, {})
        left: defaultdict[Gram, list[float]] = defaultdict(lambda: [1, 1])
        for gram in (gram for gram in grams if gram[1:]):
            left[gram[:-1]][0] -= model.probability[gram]
            left[gram[:-1]][1] -= model.probability[gram[1:]]
        for before, (own, lower) in left.items():
            model.backoff[before] = max(own, _TINY) / max(lower, _TINY)
        return model

    def arpa(self) -> Iterator[str]:
        orders = [[gram for gram in self.probability if len(gram) == n + 1] for n in range(_ORDER)]
        yield "\\data\\\n"
        yield from (f"ngram {order}={len(grams)}\n" for order, grams in enumerate(orders, 1))
        for order, grams in enumerate(orders, 1):
            yield f"\n\\{order}-grams:\n"
            for gram in grams:
                rest = f"\t{log10(self.backoff[gram]):.7f}" if gram in self.backoff else ""
                yield f"{log10(self.probability[gram]):.7f}\t{' '.join(gram)}{rest}\n"
        yield "\n\\end\\\n"
