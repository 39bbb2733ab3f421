"""Gather words into sentences, so that each is translated whole."""

import math
import re
from collections.abc import Iterable, Iterator

from asr_worker.engine.words import Word
from subtitles.cues import PAUSE_MS, SHORTEST_MS

_END = re.compile(r"[.!?…][\"'»”)]*$")
_ABBREVIATION = re.compile(
    r"\W*(sra?|srta|dra?|prof|lic|ing|sta|sto|av|ee|[b-df-hj-np-tv-z])\.", re.I
)
_LONGEST_PAUSE_MS, _BREATH_MS = 4000, 300
# Translators lose their way in a longer one.
_MANY_WORDS, _MOST_WORDS = 45, 70


def _ends_before(words: list[Word], following: Word) -> bool:
    last, pause = words[-1].text, following.start_ms - words[-1].end_ms
    if len(words) >= _MOST_WORDS or pause >= _LONGEST_PAUSE_MS:
        return True
    # In a quick exchange, two sentences share a cue.
    if following.start_ms - words[0].start_ms < SHORTEST_MS:
        return False
    if len(words) >= _MANY_WORDS and (last[-1] in ",;:" or pause >= _BREATH_MS):
        return True
    goes_on = following.text.lstrip(".…")[:1].islower()
    if _END.search(last) and not _ABBREVIATION.fullmatch(last):
        return not (goes_on and last.endswith(("...", "…")))
    return pause >= PAUSE_MS and not goes_on


def sentences(words: Iterable[Word]) -> Iterator[tuple[list[Word], float]]:
    """Yield each sentence's words, and when the next begins."""
    gathered: list[Word] = []
    for word in words:
        if gathered and _ends_before(gathered, word):
            yield gathered, word.start_ms
            gathered = []
        gathered.append(word)
    if gathered:
        yield gathered, math.inf
