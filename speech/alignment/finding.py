"""Match lines with stretches of heard letters, in order. Any line or stretch may go unmatched.

A match earns a share of the line's letters and loses 1 for each edit, and the matches that earn
most together win. Close matches are sought first, each only near the last, so that the cost is
linear. The other lines are then sought between those.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from speech.alignment.letters import ANY, Letters

Numbers = NDArray[np.int64]
Span = tuple[int, int]

# A score is kept in the upper bits of a number, and the start of its match in the lower ones.
_BITS = 24
_EDIT = 100 << _BITS
# What a match earns for each of its line's letters, and what it costs at all.
_STRICT, _LENIENT = (_EDIT // 100 * 48, 5 * _EDIT), (_EDIT // 100 * 64, 2 * _EDIT)
# In letters, of which a minute has about 700.
_BEHIND, _AHEAD, _FARTHEST = 3000, 3000, 60_000
# With each so many letters of text that make no progress, the search reaches further.
_PATIENCE = 300
# What progress must gain for each letter of text, and for each heard letter that it passes.
_LEAST_GAIN, _DOUBT = _EDIT // 50, _EDIT // 200
_PAUSE_MS, _LONGEST_PAUSE_MS, _MS_AN_EDIT = 200, 1500, 400


@dataclass(frozen=True)
class _Step:
    """Each place at which one line's total rises, and where its match starts: -1 for none."""

    ends: NDArray[np.int32]
    starts: NDArray[np.int32]

    def match_before(self, place: int) -> tuple[Span | None, int]:
        """Return the match on the best way to a place, and where that way was before it."""
        at = max(int(np.searchsorted(self.ends, place, "right")) - 1, 0)
        start, end = int(self.starts[at]), int(self.ends[at])
        return ((start, end), start) if start >= 0 else (None, end)


class _Search:
    def __init__(self, letters: Letters) -> None:
        self.codes = np.frombuffer(letters.text.encode("utf-32-le"), np.uint32)
        pauses = letters.pauses
        begins_word = np.diff(letters.words, prepend=-1, append=-1) != 0
        self.edges = _EDIT * (2 - begins_word) * (pauses < _PAUSE_MS)
        self.edges[[0, -1]] = 0
        self.crossings = _EDIT * ((pauses - _LONGEST_PAUSE_MS).clip(0) // _MS_AN_EDIT)

    def add(
        self, line: str, low: int, totals: Numbers, terms: tuple[int, int]
    ) -> tuple[Numbers, _Step]:
        window, places = slice(low, low + len(totals)), np.arange(low, low + len(totals))
        codes, crossings = self.codes[low : places[-1]], self.crossings[window]
        # With the cost of passing each letter added, insertions are one running maximum.
        passing = np.cumsum(_EDIT + crossings) - crossings
        row = totals + passing + crossings - self.edges[window] + places
        steps = {each: (codes == ord(each)) * _EDIT + _EDIT for each in set(line)}
        steps[ANY] = np.full(len(codes), _EDIT + (5 << _BITS))
        for letter in line:
            np.maximum(row[1:], row[:-1] + steps[letter], out=row[1:])
            np.maximum.accumulate(row, out=row)
        known = len(line) - line.count(ANY)
        starts = row & (1 << _BITS) - 1
        scores = row - starts - passing - self.edges[window] + known * (terms[0] - _EDIT) - terms[1]
        scores[starts >= places] = 0
        best = np.maximum.accumulate(np.maximum(scores, totals))
        rises = np.flatnonzero(np.diff(best, prepend=-1))
        starts = np.where(scores > totals, starts, -1)
        return best, _Step(places[rises].astype(np.int32), starts[rises].astype(np.int32))


def _traced(steps: Sequence[_Step], place: int) -> list[Span | None]:
    found = []
    for step in reversed(steps):
        span, place = step.match_before(place)
        found.append(span)
    return found[::-1]


def _progress(gains: Numbers, distances: Numbers, letters: int) -> int | None:
    """Return the first place that has gained more than chance would. A far one must gain more."""
    needed = min(letters, _PATIENCE) * _LEAST_GAIN + _DOUBT * distances.clip(0, _AHEAD)
    is_enough = gains > needed
    return int(is_enough.argmax()) if is_enough.any() else None


def _anchors(search: _Search, lines: Sequence[str], size: int) -> list[Span | None]:
    steps, totals = list[_Step](), np.zeros(1, np.int64)
    # These four are as they were after the last line that made progress.
    low, sure, sure_lines, sure_totals = 0, 0, 0, totals
    lost = least_high = 0
    while len(steps) < len(lines):
        line = lines[len(steps)]
        near = sure + _AHEAD + 2 * len(line)
        high = min(max(near + min((lost // _PATIENCE) ** 2 * _AHEAD, _FARTHEST), least_high), size)
        totals = np.pad(totals, (0, max(high - low - len(totals), 0)), "edge")
        totals, step = search.add(line, low, totals, _STRICT)
        steps.append(step)
        lost += len(line)
        distances = np.arange(len(totals)) + low - sure
        if (first := _progress(totals - sure_totals[-1], distances, lost)) is None:
            continue
        if low + first > max(near, least_high):
            # The lines that were lost meanwhile may lie just before this one.
            del steps[sure_lines:]
            totals, least_high, lost = sure_totals, high, 0
            continue
        start = max(first - _BEHIND, 0)
        sure_totals = totals = totals[start : first + lost + _PATIENCE // 10]
        low, sure, sure_lines, lost, least_high = low + start, low + first, len(steps), 0, 0
    return _traced(steps, size)


def _between(search: _Search, lines: Sequence[str], low: int, high: int) -> list[Span | None]:
    """Where about as much was heard as these lines hold, a poorer match is no accident."""
    steps, totals = [], np.zeros(high - low + 1, np.int64)
    if len(totals) > min(3 * sum(map(len, lines)) + _PATIENCE // 3, 2 * _AHEAD):
        return [None] * len(lines)
    for line in lines:
        totals, step = search.add(line, low, totals, _LENIENT)
        steps.append(step)
    return _traced(steps, high)


def find(lines: Sequence[str], letters: Letters) -> list[Span | None]:
    """Return each line's letters, if it was heard."""
    if not letters.text:
        return [None] * len(lines)
    search, size = _Search(letters), len(letters.text)
    spans, start, low = _anchors(search, lines, size + 1), 0, 0
    for at, span in enumerate([*spans, (size, size)]):
        if span:
            spans[start:at] = _between(search, lines[start:at], low, span[0])
            start, low = at + 1, span[1]
    return spans
