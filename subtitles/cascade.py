"""From words to cues, a sentence at a time, so that the first is ready long before the last."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

from asr_worker.engine.words import Word, sentence
from subtitles.cues import Cue, lay_out
from subtitles.sentences import sentences


@dataclass(frozen=True)
class Passage:
    """No later speech begins before `said_until_ms`, and no later cue before `shown_until_ms`."""

    said: str
    cues: list[Cue]
    said_until_ms: int
    shown_until_ms: int


def passages(
    words: Iterable[Word], translate: Callable[[str], str] = str, after_ms: int = 0
) -> Iterator[Passage]:
    for said, next_ms in sentences(words):
        cues = lay_out(translate(sentence(said)) or "…", said, after_ms, next_ms)
        after_ms = max(cues[-1].end_ms, next_ms if isinstance(next_ms, int) else 0)
        yield Passage(sentence(said), cues, said[-1].end_ms, after_ms)
