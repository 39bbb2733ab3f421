"""Parallel text: reading it, and cleaning it by the rules of Alvarez-Crespo et al. (2023)."""

import random
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from speech import tables
from speech.errors import InputError
from speech.spelling import bare, tidy

_HEADINGS = {
    "spanish": ["spanish", "español", "castellano", "es", "spa", "source"],
    "quechua": ["quechua", "qhichwa", "runasimi", "qxp", "quy", "quz", "que", "qu", "target"],
}
_LARGEST_FILE, _LONGEST_LINE, _MOST_APART = 256 * 1024**2, 600, 5
_URL = re.compile(r"https?://|\bwww\.\w", re.I)
_NUMBERING = re.compile(r"^(?:\(?(?:\d{1,4}(?:\.\d{1,3})*|[a-z])(?:\.-|[.)])|[-*•\u2013])\s+")
# Ordinary punctuation does not count: a whole question in Quechua is often one word.
_SYMBOL = re.compile(r"[^\w\s'\"«»“”¿?¡!.,;:…()-]|_")


@dataclass(frozen=True)
class Pair:
    spanish: str
    quechua: str
    place: str = ""


def _lines(file: Path) -> list[tuple[int, str]]:
    lines = tables.text_lines(tables.read_file(file, _LARGEST_FILE), str(file))
    while lines and not lines[-1].strip():
        lines.pop()
    return list(enumerate(lines, 1))


def read(files: Sequence[Path]) -> list[Pair]:
    """Read a table with both languages, or a file of Spanish lines and one of Quechua lines."""
    if len(files) == 1:
        rows = tables.read_table(files[0], _HEADINGS, list(_HEADINGS))
        return [Pair(tidy(e["spanish"]), tidy(e["quechua"]), f"line {e.line}") for e in rows]
    if len(files) != 2:
        raise InputError("give one table, or a Spanish file and a Quechua file")
    spanish, quechua = map(_lines, files)
    if len(spanish) != len(quechua):
        spanish, quechua = ([e for e in lines if e[1].strip()] for lines in (spanish, quechua))
    if len(spanish) != len(quechua):
        counts = f"{files[0]} has {len(spanish):,} lines and {files[1]} has {len(quechua):,}"
        raise InputError(f"{counts}: each line needs its translation on the same line")
    pairs = zip(spanish, quechua, strict=True)
    return [Pair(tidy(said), tidy(written), f"line {at}") for (at, said), (_, written) in pairs]


def _fault(*sides: str) -> str:
    lengths = sorted(map(len, sides))
    if lengths[1] > _LONGEST_LINE:
        return f"over {_LONGEST_LINE} characters"
    if any(map(_URL.search, sides)):
        return "a URL"
    if not all(any(map(str.isalpha, each)) for each in sides):
        return "no words, or only numbering"
    if any(len(_SYMBOL.findall(each)) > len(bare(each).split()) for each in sides):
        return "more symbols than words"
    return "over five times apart in length" * (lengths[1] > _MOST_APART * lengths[0])


def clean(pairs: Iterable[Pair], test: Iterable[Pair]) -> tuple[list[Pair], list[tuple[Pair, str]]]:
    """Return what is fit to train on, and the rest with the reason for each."""
    kept: dict[tuple[str, str], Pair] = {}
    dropped, tested = [], {bare(each.spanish) for each in test}
    for pair in pairs:
        spanish, quechua = (_NUMBERING.sub("", each) for each in (pair.spanish, pair.quechua))
        key = bare(spanish), bare(quechua)
        reason = _fault(spanish, quechua) or "repeated" * (key in kept)
        if reason := reason or "in the test set" * (key[0] in tested):
            dropped.append((pair, reason))
        else:
            kept[key] = Pair(spanish, quechua, pair.place)
    return list(kept.values()), dropped


def set_aside(pairs: Sequence[Pair], most: int) -> tuple[list[Pair], list[Pair]]:
    """Hold out a twentieth, with every translation of each of its sentences."""
    keys = [bare(each.spanish) for each in pairs]
    distinct = sorted(set(keys))
    held = set(random.Random(0).sample(distinct, min(max(len(distinct) // 20, 1), most)))
    return (
        [pair for pair, key in zip(pairs, keys, strict=True) if key not in held],
        [pair for pair, key in zip(pairs, keys, strict=True) if key in held],
    )
