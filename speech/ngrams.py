"""An n-gram model of letters, which suits a language whose words seldom come twice."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from math import log10

SPACE = "|"
_START, _END, _UNKNOWN = "<s>", "</s>", "<unk>"
# The most that KenLM is built for.
_ORDER = 6
_DISCOUNT = 0.85

Gram = tuple[str, ...]


def _counts(texts: Iterable[str]) -> list[Counter[Gram]]:
    """Below the top order, a gram counts once for each symbol that it has followed."""
    counts = [Counter[Gram]() for _ in range(_ORDER)]
    for text in texts:
        symbols = (_START, *text.replace(" ", SPACE), _END)
        for end in range(2, len(symbols) + 1):
            gram = symbols[max(0, end - _ORDER) : end]
            counts[len(gram) - 1][gram] += 1
    for order in range(_ORDER - 1, 0, -1):
        counts[order - 1].update(gram[1:] for gram in counts[order])
    counts[0][(_UNKNOWN,)] = 1
    return counts


def arpa(texts: Iterable[str]) -> Iterator[str]:
    """Yield the lines of an ARPA file, with interpolated Kneser-Ney smoothing."""
    counts = _counts(texts)
    probability: dict[Gram, float] = {(): 1 / len(counts[0]), (_START,): 1e-99}
    backoff: dict[Gram, float] = {}
    for grams in counts:
        following = defaultdict(list)
        for gram, count in grams.items():
            following[gram[:-1]].append(count)
        totals = {before: sum(own) for before, own in following.items()}
        backoff |= {each: _DISCOUNT * len(own) / totals[each] for each, own in following.items()}
        for gram, count in grams.items():
            own = (count - _DISCOUNT) / totals[gram[:-1]]
            probability[gram] = own + backoff[gram[:-1]] * probability[gram[1:]]
    counts[0][(_START,)] = 0
    yield "\\data\\\n"
    yield from (f"ngram {order}={len(grams)}\n" for order, grams in enumerate(counts, 1))
    for order, grams in enumerate(counts, 1):
        yield f"\n\\{order}-grams:\n"
        for gram in grams:
            rest = f"\t{log10(backoff[gram]):.5f}" if gram in backoff else ""
            yield f"{log10(probability[gram]):.5f}\t{' '.join(gram)}{rest}\n"
    yield "\n\\end\\\n"
