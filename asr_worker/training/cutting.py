"""Cut a long clip and its transcript at the same places, by what a model hears in it."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate, pairwise

from rapidfuzz.distance import Levenshtein

from asr_worker.engine.words import Word
from asr_worker.training.examples import Example
from speech.spelling import bare

# So many characters around a space must be heard rightly, for it to be the transcript's space.
_SHORTEST_MATCH = 3


@dataclass(frozen=True)
class _Cut:
    ms: int
    character: int
    merit: float


def _cuts(text: str, heard: Sequence[Word]) -> Iterator[_Cut]:
    """Yield the gaps between heard words that are gaps in the transcript too."""
    words = [replace(word, text=own) for word in heard if (own := bare(word.text))]
    spaces = (end - 1 for end in accumulate(len(word.text) + 1 for word in words))
    gaps = dict(zip(spaces, pairwise(words), strict=False))
    written = " ".join(word.text for word in words)
    for block in Levenshtein.opcodes(written, text).as_matching_blocks():
        for at in range(block.size if block.size >= _SHORTEST_MATCH else 0):
            if gap := gaps.get(block.a + at):
                before, after = gap[0].end_ms, gap[1].start_ms
                sure = min(at, 4) + min(block.size - 1 - at, 4)
                yield _Cut(
                    (before + after) // 2, block.b + at, sure + min(after - before, 600) / 100
                )


def cut(example: Example, heard: Sequence[Word], longest_ms: int) -> list[Example]:
    """Return parts that together are the whole. One stays too long where nothing was recognised."""
    cuts, chosen = list(_cuts(example.text, heard)), [_Cut(0, -1, 0)]
    while example.length_ms - (start := chosen[-1].ms) > longest_ms:
        cuts = [each for each in cuts if start + 1000 < each.ms < example.length_ms - 1000]
        if not cuts:
            break
        near = [each for each in cuts if each.ms <= start + longest_ms]
        late = [each for each in near if each.ms > start + longest_ms // 3]
        chosen.append(max(late or near or cuts[:1], key=lambda each: each.merit))
    offset = example.span[0] if example.span else 0
    return [
        replace(
            example,
            span=(offset + first.ms, offset + last.ms),
            length_ms=last.ms - first.ms,
            text=example.text[first.character + 1 : last.character],
        )
        for first, last in pairwise([*chosen, _Cut(example.length_ms, len(example.text), 0)])
    ]
