"""From matches to cuts in pauses, each verified against what was heard between them."""

from bisect import bisect
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate, chain, pairwise
from statistics import median

import numpy as np
from rapidfuzz.distance import Levenshtein

from speech import marks, scoring
from speech.alignment.finding import Span, find
from speech.alignment.letters import ANY, Heard, Letters, spelt
from speech.alignment.texts import Line
from speech.audio import Samples
from speech.comparing import carried_over
from speech.pauses import FRAME_MS, voice_level
from speech.spelling import bare

ACCEPTED, DOUBTFUL, MISSING, DRAFT = "accepted", "doubtful", "missing", "draft"

# Shares of a line's letters that the model may hear otherwise.
_SURE_BEYOND_USUAL, _MOST_WHEN_SURE = 0.15, 0.35
# So many letters more or fewer in one place are a word that was added or left out.
_WORD, _WORD_WITHIN, _FEWEST_WHEN_SURE = 6, 12, 10
_STRAY_LETTERS, _MS_A_LETTER = 14, 15
# A model hears a line start on time, but often misses its last syllable.
_BEFORE_MS, _AFTER_MS, _REACH_MS, _OVERLAP_MS = 200, 500, 700, 80
# A cut moves from there by a second for so many decibels of quiet.
_DB_A_SECOND, _DEPTH_DB = 40, 35
# Beyond the end of any recording.
_FAR_MS = 10**9


@dataclass(frozen=True)
class Cut:
    line: Line
    status: str = MISSING
    start_ms: int = 0
    end_ms: int = 0
    heard: str = ""
    score: float = 0
    cer: float | None = None
    uwer: float | None = None


def _middle(word: Heard) -> int:
    return (word.start_ms + word.end_ms) // 2


def _mismatch(line: str, heard: str) -> float:
    return min(Levenshtein.distance(line, heard) / len(line), 1)


def _lacks_a_word(line: str, heard: str) -> bool:
    """Tell whether, over a few letters, one text gets a word ahead of the other."""
    leads = np.zeros(len(line) + 1, np.int64)
    for edit in Levenshtein.editops(line, heard):
        leads[edit.src_pos] += {"insert": 1, "delete": -1, "replace": 0}[edit.tag]
    return bool(np.abs(np.convolve(leads, np.ones(_WORD_WITHIN))).max() >= _WORD)


class _Recording:
    def __init__(self, words: Sequence[Heard], levels: Samples) -> None:
        self.words, self.letters = words, Letters.of(words)
        self.pauses = self.letters.pauses
        self.pauses[[0, -1]] = _REACH_MS
        floor = (voice_level(levels) or 0) - _DEPTH_DB
        shape = np.hanning(9)
        self.levels = np.convolve(levels.clip(floor), shape / shape.sum())[4:-4]
        self.middles = (self.letters.starts + self.letters.ends) // 2

    def quietest(self, earliest: int, latest: int, wished: int) -> int:
        bounds = np.clip([earliest // FRAME_MS, latest // FRAME_MS], 0, len(self.levels) - 1)
        frames = np.arange(bounds.min(), bounds.max() + 1)
        away = np.abs(frames * FRAME_MS - wished) * _DB_A_SECOND / 1000
        return int(frames[np.argmin(self.levels[frames] + away)]) * FRAME_MS

    def between(self, before: int, after: int) -> tuple[int, int]:
        """Return where one line ends and the next starts, given the times of their letters."""
        first, last = before - _OVERLAP_MS, after + _OVERLAP_MS
        if after - before <= 2 * _REACH_MS:
            cut = self.quietest(first, last, max(after - _BEFORE_MS, (before + after) // 2))
            return cut, cut
        end = self.quietest(first, min(before + _REACH_MS, last), before + _AFTER_MS)
        start = self.quietest(max(after - _REACH_MS, end), last, after - _BEFORE_MS)
        return end, max(start, end)

    def _pause_near(self, place: int, limit: int) -> int:
        """Move towards `limit`, over letters that no line matched, to the best pause."""
        step = 1 if limit >= place else -1
        places = np.arange(place, limit + step, step)[: _STRAY_LETTERS + 1]
        merits = self.pauses[places].clip(0, _REACH_MS) - _MS_A_LETTER * np.arange(len(places))
        return int(places[merits.argmax()])

    def _parted(self, end: int, start: int) -> tuple[int, int]:
        """A model often mishears a line's first or last word, which the match then leaves out."""
        end = self._pause_near(end, start)
        start = self._pause_near(start, end)
        before = int(self.letters.ends[end - 1]) if end else -_FAR_MS
        return self.between(
            before, int(self.letters.starts[start]) if start < len(self.middles) else _FAR_MS
        )

    def times(self, spans: Sequence[Span]) -> list[tuple[int, int]]:
        edges = [0, *chain.from_iterable(spans), len(self.middles)]
        cuts = list(map(self._parted, edges[::2], edges[1::2], strict=True))
        return [(a[1], max(b[0], a[1] + FRAME_MS)) for a, b in pairwise(cuts)]

    def halves(self, line: Line, span: Span, longest_ms: int) -> Iterator[tuple[Line, Span]]:
        """Divide a long line at its best pauses. No part of it keeps the key of the whole."""
        (first, last), words = span, line.text.split()
        length = self.letters.ends[last - 1] - self.letters.starts[first]
        if length + 2 * _REACH_MS <= longest_ms or len(words) < 2 or last - first < 8:
            yield line, span
            return
        sizes = list(accumulate(len(spelt(each)) for each in words))
        places = first + np.array(
            carried_over(sizes[:-1], spelt(line.text), self.letters.text[first:last])
        )
        places = places.clip(first + 1, last - 1)
        off_centre = np.abs(places - (first + last) / 2) / (last - first)
        at = int(np.argmax(self.pauses[places].clip(0, 800) - 3000 * off_centre**2))
        for part, own in [
            (words[: at + 1], (first, places[at])),
            (words[at + 1 :], (places[at], last)),
        ]:
            yield from self.halves(Line(" ".join(part), "", line.speaker), own, longest_ms)

    def verified(self, line: Line, start_ms: int, end_ms: int, limit: float) -> Cut:
        first, last = bisect(self.middles, start_ms), bisect(self.middles, end_ms)
        written, heard = spelt(line.text) or ANY, self.letters.text[first:last]
        words = " ".join(
            "".join(e.text for e in word.pieces or [word] if start_ms <= _middle(e) < end_ms)
            for word in map(self.words.__getitem__, np.unique(self.letters.words[first:last]))
        )
        mismatch, edits = (
            _mismatch(written, heard),
            scoring.edits(bare(marks.said(line.text)), bare(words)),
        )
        # Nothing shows how a number was said, and a short line is found almost anywhere.
        can_tell = ANY not in written and len(written) >= _FEWEST_WHEN_SURE
        is_sure = can_tell and mismatch <= limit and not _lacks_a_word(written, heard)
        return Cut(
            *(line, ACCEPTED if is_sure else DOUBTFUL, start_ms, end_ms, words),
            score=round(1 - mismatch, 3),
            cer=round(100 * edits.of_characters / (edits.characters or 1), 1),
            uwer=round(100 * edits.universal / (edits.words or 1), 1),
        )


def align(
    lines: Sequence[Line], words: Sequence[Heard], levels: Samples, longest_ms: int = _FAR_MS
) -> list[Cut]:
    """Return a cut for each line, or several for one that lasts past `longest_ms`."""
    recording, texts = _Recording(words, levels), [spelt(each.text) for each in lines]
    spans, heard = find(texts, recording.letters), recording.letters.text
    if not any(spans):
        return list(map(Cut, lines))
    usual = median(_mismatch(t, heard[slice(*s)]) for t, s in zip(texts, spans, strict=True) if s)
    parts: list[tuple[Line, Span | None]] = []
    for line, span in zip(lines, spans, strict=True):
        parts += recording.halves(line, span, longest_ms) if span else [(line, None)]
    times = iter(recording.times([span for _, span in parts if span]))
    limit = min(usual + _SURE_BEYOND_USUAL, _MOST_WHEN_SURE)
    return [
        recording.verified(line, *next(times), limit) if span else Cut(line) for line, span in parts
    ]


def at_pauses(words: Sequence[Heard], spans: Sequence[tuple[int, int]]) -> list[Cut]:
    """With no text, a cut has only what was heard in it."""
    starts = list(map(_middle, words))
    within = (words[bisect(starts, first) : bisect(starts, last)] for first, last in spans)
    heard = (" ".join(word.text for word in each) for each in within)
    return [Cut(Line(""), DRAFT, *span, text) for span, text in zip(spans, heard, strict=True)]
