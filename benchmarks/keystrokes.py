"""A simulated transcriber corrects real drafts: `-m benchmarks.keystrokes`.

She knows the right text, never slips, and always takes the shortest way with the keys that she has.
A chord such as Ctrl+Right counts as one key. Listening is not counted.
"""

import csv
import re
from collections import Counter, deque
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from rapidfuzz.distance import Levenshtein

from speech import marks
from speech.convention import Convention
from speech.lexicon import Correction, Lexicon
from speech.spelling import bare, tidy

DATA = Path(__file__).resolve().parents[2] / "shared/data"
Keys = list[str]


@dataclass(frozen=True)
class Box:
    """A text with its caret and, on the desk, its doubtful words' ends and its corrections."""

    text: str
    caret: int
    doubts: Sequence[int] = ()
    offers: Sequence[tuple[range, Sequence[Correction]]] = ()

    @classmethod
    def of(cls, text: str, caret: int, lexicon: Lexicon | None) -> Box:
        if lexicon is None:
            return cls(text, caret)
        words = list(zip(marks.words(text), lexicon.opinions(text), strict=True))
        doubts = [word.end() for word, opinion in words if opinion.is_doubtful]
        offers = [(range(word.start(), word.end() + 1), own.corrections) for word, own in words]
        return cls(text, caret, doubts, offers)

    def ways(self) -> Mapping[int, Keys]:
        """Return the fewest keys that bring the caret to each place."""
        words = list(re.finditer(r"\S+", self.text))
        starts, ends = [each.start() for each in words], [each.end() for each in words]
        ways, reached = {self.caret: Keys()}, deque([self.caret])
        while reached:
            at = reached.popleft()
            for key, to in {
                "Enter": min((each for each in self.doubts if each > at), default=at),
                "Shift+Enter": max((each for each in self.doubts if each < at), default=at),
                "Control+ArrowRight": min((each for each in ends if each > at), default=at),
                "Control+ArrowLeft": max((each for each in starts if each < at), default=at),
                "ArrowRight": min(at + 1, len(self.text)),
                "ArrowLeft": max(at - 1, 0),
                "Control+Home": 0,
                "Control+End": len(self.text),
            }.items():
                if to not in ways:
                    ways[to] = [*ways[at], key]
                    reached.append(to)
        return ways


def _first_mistake(text: str, wanted: str) -> Correction:
    """Neighbouring edits are one mistake."""
    first = last = None
    for block in Levenshtein.opcodes(text, wanted):
        if block.tag != "equal":
            first, last = first or block, block
        elif first:
            break
    return Correction(first.src_start, last.src_end, wanted[first.dest_start : last.dest_end])


def _applied(text: str, change: Correction) -> str:
    return text[: change.start] + change.text + text[change.end :]


def _by_hand(box: Box, ways: Mapping[int, Keys], change: Correction) -> Iterator[Keys]:
    length = change.end - change.start
    for before in range(length + 1):
        erasing = ["Backspace"] * before + ["Delete"] * (length - before)
        yield [*ways[change.start + before], *erasing, *change.text]


def _step(box: Box, wanted: str) -> tuple[Keys, Correction]:
    """Mend the first mistake, with a correction on offer if that leaves less to do."""
    ways, mistake = box.ways(), _first_mistake(box.text, wanted)
    options = [(keys, mistake) for keys in _by_hand(box, ways, mistake)]
    for places, corrections in box.offers:
        for digit, each in enumerate(corrections, 1):
            if each.start <= mistake.end and mistake.start <= each.end:
                options.append(([*min((ways[at] for at in places), key=len), str(digit)], each))
    distance = Levenshtein.distance(box.text, wanted)

    def gain(change: Correction) -> int:
        return distance - Levenshtein.distance(_applied(box.text, change), wanted)

    useful = (each for each in options if gain(each[1]) > 0)
    return min(useful, key=lambda each: len(each[0]) - 3 * gain(each[1]))


def corrected(draft: str, wanted: str, lexicon: Lexicon | None = None) -> Iterator[Keys]:
    """Yield the keys for each mistake: on the desk or, without a lexicon, in a plain text box."""
    text, caret = draft, 0
    while text != wanted:
        keys, change = _step(box := Box.of(text, caret, lexicon), wanted)
        yield keys
        text, caret = _applied(text, change), change.start + len(change.text)
        if keys[-1].isdigit() and change.text != keys[-1]:  # Choosing goes on to the next doubt.
            later = (each - change.end + caret for each in box.doubts if each > change.end)
            caret = min(later, default=caret)


def sentences(table: Path) -> list[str]:
    with table.open(encoding="utf-8", newline="") as file:
        return [tidy(row["sentence"]) for row in csv.DictReader(file, delimiter="\t")]


def lexicon_of(tables: Path) -> Lexicon:
    texts = (each for table in sorted(tables.glob("*.tsv")) for each in sentences(table))
    return Lexicon(Counter(word for text in texts for word in bare(text).split()), Convention())


def drafts(scoring: Path) -> list[tuple[str, str]]:
    both = (sentences(scoring / f"spontaneous-{each}.tsv") for each in ("hypothesis", "reference"))
    return list(zip(*both, strict=True))


def counts(pairs: Sequence[tuple[str, str]], lexicon: Lexicon) -> tuple[int, int, int]:
    """Return the keys to type it all, to correct it in a plain box, and on the desk."""
    plain, desk = (
        sum(len(keys) for pair in pairs for keys in corrected(*pair, own))
        for own in (None, lexicon)
    )
    return sum(len(wanted) for _, wanted in pairs), plain, desk


def main() -> None:
    lexicon, pairs = lexicon_of(DATA / "qxp-tables"), drafts(DATA / "qxp-scoring")
    middle = len(pairs) // 2
    for name, own in {"All": pairs, "The second half, not tuned on": pairs[middle:]}.items():
        typed, plain, desk = counts(own, lexicon)
        print(f"{name}: {len(own)} drafts; typed {typed}, plain box {plain}, desk {desk}")
        print(f"  {desk / typed:.1%} of typing, {desk / plain:.1%} of the plain box")


if __name__ == "__main__":
    main()
