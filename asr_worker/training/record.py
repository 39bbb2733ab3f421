"""What a model was trained on, as digests that travel in its folder."""

import hashlib
import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from asr_worker.engine.sources import RECORD, Source
from asr_worker.training.examples import Example
from speech.checksums import sha256_of
from speech.errors import InputError
from speech.respellings import skeleton

_FORMAT = 1
# Nobody says so many letters twice alike: it is the same clip, encoded again.
_UNIQUE_LETTERS = 40
CLIPS, TEXTS, SPEAKERS = WAYS = "clips", "texts", "speakers"


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:16]


@lru_cache(maxsize=1)
def _file_digest(file: Path) -> str:
    return sha256_of(file)[:16]


def marks(example: Example) -> dict[str, str]:
    """Return what would show, in each way that applies, that a model has met an example."""
    letters, found = skeleton(example.text), {CLIPS: _file_digest(example.file)}
    if example.is_read or len(letters) >= _UNIQUE_LETTERS:
        found[TEXTS] = _digest(letters)
    if example.speaker:
        found[SPEAKERS] = _digest(example.speaker)
    return found


@dataclass(frozen=True)
class Record:
    """It includes what the model's ancestors heard. `unknown` names those that kept no record."""

    heard: dict[str, set[str]]
    corpora: list[str]
    unknown: list[str]

    @classmethod
    def of(cls, source: Source) -> Record:
        if not (file := source.folder / RECORD).exists():
            return cls({way: set() for way in WAYS}, [], [source.name])
        try:
            stored = json.loads(file.read_bytes())
            if stored["format"] != _FORMAT:
                raise ValueError("a later Rimay wrote it")
            return cls(
                {way: set(stored[way]) for way in WAYS}, stored["corpora"], stored["unknown"]
            )
        except (ValueError, KeyError, TypeError) as error:
            raise InputError(f"{RECORD} of {source.name} cannot be read: {error}") from error

    def adding(self, corpus: str, examples: Sequence[Example]) -> Record:
        heard = {way: set(digests) for way, digests in self.heard.items()}
        for example in examples:
            for way, digest in marks(example).items():
                heard[way].add(digest)
        return Record(heard, [*self.corpora, f"{corpus}: {len(examples)} clips"], self.unknown)

    def __or__(self, other: Record) -> Record:
        heard = {way: self.heard[way] | other.heard[way] for way in WAYS}
        unknown = list(dict.fromkeys(self.unknown + other.unknown))
        return Record(heard, self.corpora + other.corpora, unknown)

    def shared(self, marked: Iterable[dict[str, str]]) -> dict[str, int]:
        """Count the examples that the model has met, in each way."""
        met = [way for each in marked for way, digest in each.items() if digest in self.heard[way]]
        return {way: met.count(way) for way in WAYS if way in met}

    def write(self, folder: Path) -> None:
        heard = {way: sorted(digests) for way, digests in self.heard.items()}
        stored = {"format": _FORMAT, "corpora": self.corpora, "unknown": self.unknown, **heard}
        (folder / RECORD).write_text(json.dumps(stored))
