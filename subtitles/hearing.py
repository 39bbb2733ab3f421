"""A film's words, from whichever model knows its speech. Models are loaded late, and kept."""

import threading
from collections.abc import Callable, Iterator
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING

from asr_worker.engine import sources
from asr_worker.engine.reading import Reader
from asr_worker.engine.recogniser import Recogniser
from asr_worker.engine.words import Word
from speech import audio, soundtrack

if TYPE_CHECKING:
    from subtitles.engine.translator import Translator

Hear = Callable[[audio.Samples], list[Word]]
# As films name their tracks.
SPANISH, QUECHUA = ("spa", "es"), ("que", "qu", "qxp", "quz", "quy")
_one_at_a_time = threading.Lock()


@lru_cache(maxsize=1)
def spanish(name: str, cache: Path) -> Hear:
    with sources.explained(name):
        from subtitles.engine.spanish import Spanish
    return Spanish(name, cache)


@lru_cache(maxsize=1)
def translator(name: str, cache: Path) -> Translator:
    with sources.explained(name):
        from subtitles.engine.translator import Translator
    return Translator(name, cache)


def own_language(recogniser: Recogniser) -> Hear:
    here = Recogniser(recogniser.route, Reader(), recogniser.version)

    def hear(samples: audio.Samples) -> list[Word]:
        with _one_at_a_time:
            return here.recognise(lambda: [samples])

    return hear


def words(
    film: audio.Source, track: tuple[str, ...], hear: Hear, from_ms: int = 0
) -> Iterator[Word]:
    from subtitles.engine.voices import spoken_words

    return spoken_words(soundtrack.decode(film, track, from_ms), hear, from_ms)
