"""Subtitle files: Spanish ones as timed words, and ours as SRT and VTT."""

import html
import re
from collections.abc import Iterable
from itertools import accumulate, pairwise

from pysubs2.formats.subrip import SubripFormat

from asr_worker.engine.words import Word
from speech import tables
from speech.errors import InputError
from speech.soundtrack import LATEST_MS
from speech.spelling import tidy
from speech.subtitle_files import timed_lines
from subtitles.cues import Cue

# A film of three hours has 200 kB.
LARGEST_FILE, _MOST_WORDS = 4 * 1024**2, 100_000
# What is written for the deaf, and the dash before each speaker.
_UNSPOKEN = re.compile(r"\[[^][]*\]|\([^()]*\)|[♪♫].*|^\s*[-\u2013—]", re.M)
# SRT has no escapes, so what would be markup there gets a character that looks like it.
_INERT = str.maketrans("<>{}\\", "\u2039\u203a()\u29f5")


def read_words(content: bytes, name: str) -> list[Word]:
    """Share each cue's time among its words. Where cues overlap, the later one waits."""
    if len(content) > LARGEST_FILE:
        raise InputError(f"{name} is larger than {LARGEST_FILE // 1024**2} MB", "too_large")
    words: list[Word] = []
    for start, end, text in sorted(
        timed_lines(tables.text_lines(content, name)), key=lambda e: e[0]
    ):
        texts = tidy(_UNSPOKEN.sub(" ", text)).split()
        if not any(map(str.isalnum, "".join(texts))):
            continue
        start = max(start, words[-1].end_ms if words else 0)
        edges = [0, *accumulate(len(each) + 1 for each in texts)]
        times = [start + max(end - start, len(texts)) * each // edges[-1] for each in edges]
        words += [Word(each, *span, 1) for each, span in zip(texts, pairwise(times), strict=True)]
    if not words:
        raise InputError(f"{name} has no SRT or VTT subtitles in it", "empty")
    if len(words) > _MOST_WORDS or words[-1].end_ms > LATEST_MS:
        raise InputError(f"{name} has over {_MOST_WORDS:,} words, or seven hours", "too_large")
    return words


def _times(cue: Cue) -> str:
    return " --> ".join(map(SubripFormat.ms_to_timestamp, (cue.start_ms, cue.end_ms)))


def inert(text: str) -> str:
    return text.translate(_INERT)


def srt(cues: Iterable[Cue]) -> str:
    return "".join(f"{n}\n{_times(cue)}\n{inert(cue.text)}\n\n" for n, cue in enumerate(cues, 1))


def vtt(cues: Iterable[Cue], label: str) -> str:
    blocks = (f"{_times(e).replace(',', '.')}\n{html.escape(e.text, quote=False)}" for e in cues)
    return "\n\n".join(["WEBVTT", f"NOTE {html.escape(tidy(label), quote=False)}", *blocks]) + "\n"
