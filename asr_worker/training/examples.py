"""What a model learns from: audio files, and the words said in them."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from speech import audio, corpus, spelling, tables
from speech.errors import InputError
from speech.pauses import LONGEST_PIECE_MS

# Common Voice's names for what is held out, or was never accepted.
_NOT_FOR_TRAINING = {"dev", "test", "invalidated", "other"}
_SHORTEST_MS = 300


@dataclass(frozen=True)
class Example:
    file: Path
    text: str

    def samples(self) -> audio.Samples:
        return np.concatenate(list(audio.decode(self.file)))


def _training_tables(source: Path) -> list[Path]:
    if not source.is_dir():
        return [source]
    found = corpus.tables_in(source)
    # Beside a train table, `validated` repeats it together with dev and test.
    return [table for table in found if table.stem.lower() == "train"] or [
        table for table in found if table.stem.lower() not in _NOT_FOR_TRAINING
    ]


def _rows(source: Path) -> Iterator[Example]:
    for table in _training_tables(source):
        try:
            for row in tables.read_table(table, corpus.HEADINGS, ["path", "sentence"]):
                text = spelling.bare(row["sentence"])
                is_held_out = row["split"].lower() in _NOT_FOR_TRAINING
                if text and corpus.item_of(row).is_gold and not is_held_out:
                    yield Example(corpus.audio_file(table, row["path"]), text)
        except tables.NoHeaderError:
            if table == source:
                raise


def examples_in(sources: Iterable[Path]) -> list[Example]:
    """Return each transcribed clip once, without those that a corpus holds out."""
    return list({each.file: each for source in sources for each in _rows(source)}.values())


def obstacle(example: Example) -> str:
    """Return why a model cannot learn from a clip, if it cannot."""
    length_ms = 0.0
    try:
        for block in audio.decode(example.file):
            length_ms += 1000 * len(block) / audio.RATE
            if length_ms > LONGEST_PIECE_MS + _SHORTEST_MS:
                return f"longer than {LONGEST_PIECE_MS // 1000} s"
    except (InputError, OSError):
        return "missing or damaged"
    return "too short" if length_ms < _SHORTEST_MS else ""
