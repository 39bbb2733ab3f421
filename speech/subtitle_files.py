"""SRT and VTT files, whatever they are called."""

import re
from collections.abc import Sequence

import pysubs2

_CUE_TIMES = re.compile(r"\d:\d\d[,.]\d+ *--> *\d")


def timed_lines(lines: Sequence[str]) -> list[tuple[int, int, str]]:
    """Return each cue's start, end and text without markup. Other kinds of text have none."""
    if not any(map(_CUE_TIMES.search, lines[:50])):
        return []
    form = "vtt" if any("WEBVTT" in each.upper() for each in lines[:50]) else "srt"
    cues = pysubs2.SSAFile.from_string("\n".join(lines), form)
    return [(each.start, each.end, each.plaintext) for each in cues]
