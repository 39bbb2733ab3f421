"""A release's content, one clip a line, from which every format is written."""

import json
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from datetime import date
from pathlib import Path
from typing import Any


@dataclass(frozen=True)
class Silver:
    text: str
    model: str
    confidence: float | None
    words: list[dict[str, Any]]


@dataclass(frozen=True)
class Part:
    """A segment of an answer."""

    start_ms: int
    end_ms: int
    gold: str | None
    is_edited: bool
    silver: Silver | None


@dataclass(frozen=True)
class Clip:
    id: int
    kind: str
    stored_as: str
    duration_ms: int
    client_id: str
    age: str
    gender: str
    place: str
    prompt_id: int | None
    prompt: str
    sentence_id: str
    domain: str
    source: str
    prompt_reports: list[str]
    up_votes: int
    down_votes: int
    parts: list[Part] = field(default_factory=list)

    @property
    def gold(self) -> str:
        """An answer's whole transcript, or nothing while any part lacks one."""
        texts = [part.gold for part in self.parts if part.gold is not None]
        return " ".join(texts) if len(texts) == len(self.parts) else ""


@dataclass(frozen=True)
class Edition:
    """What a release says of itself."""

    code: str
    language: str
    number: int
    day: date
    quorum: int


@dataclass(frozen=True)
class Manifest:
    file: Path

    def write(self, clips: Iterable[Clip]) -> None:
        with self.file.open("w", encoding="utf-8") as lines:
            for clip in clips:
                lines.write(json.dumps(clip, default=vars, ensure_ascii=False) + "\n")

    def clips(self, kind: str | None = None) -> Iterator[Clip]:
        with self.file.open(encoding="utf-8") as lines:
            for row in map(json.loads, lines):
                if kind in (None, row["kind"]):
                    for part in row["parts"]:
                        part["silver"] = part["silver"] and Silver(**part["silver"])
                    yield Clip(**row | {"parts": [Part(**part) for part in row["parts"]]})
