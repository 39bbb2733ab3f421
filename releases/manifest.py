"""A release's content, one clip a line, from which every format is written."""

import gzip
import json
import sys
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from datetime import date
from functools import lru_cache
from pathlib import Path
from typing import Any

from speech.leaks import UNASSIGNED, Item
from speech.spelling import bare

# Named releases keep their manifest, so a new field needs a default, or a new version here.
FILE_NAME = "manifest-v1.jsonl.gz"

READ, SPONTANEOUS = "sentence", "question"
# Our volunteers' transcript of imported audio that may not be published again.
TEXT_ONLY = "text"
# In Common Voice's `segment` column, which names a special part of a corpus.
REPEATED, MACHINE_VERIFIED = "listen-and-repeat", "machine-verified"
SUBSETS = {READ: "read", SPONTANEOUS: "spontaneous"}

_bare = lru_cache(maxsize=100_000)(bare)


@dataclass
class Silver:
    text: str
    model: str
    confidence: float | None
    words: str
    """JSON, as it is published."""


@dataclass
class Part:
    """A segment of an answer."""

    start_ms: int
    end_ms: int
    gold: str | None
    normalised: str
    is_edited: bool
    silver: Silver | None


@dataclass
class Pair:
    """The same words in another language: their text, a clip in its release, or both."""

    key: str
    code: str
    text: str
    name: str


@dataclass
class Clip:
    kind: str
    id: int
    name: str
    stored_as: str
    sha256: str
    day: str
    duration_ms: int
    corpus: str
    client_id: str
    id_space: str
    age: str
    gender: str
    place: str
    prompt_id: int | None
    prompt: str
    sentence_id: str
    domain: str
    source: str
    prompt_reports: list[str]
    is_repeated: bool
    up_votes: int
    down_votes: int
    text: str
    """What was read, or an answer's whole gold transcript. Empty while any part lacks one."""
    normalised: str
    parts: list[Part]
    split: str = UNASSIGNED
    redactions: int = 0
    is_from_draft: bool = False
    is_excerpt: bool = False
    """Cut from a long recording, in which one id may stand for several voices."""
    is_machine_verified: bool = False
    pairs: list[Pair] = field(default_factory=list)

    @property
    def item(self) -> Item:
        is_read = self.kind == READ
        speaker, space = sys.intern(self.client_id), sys.intern(self.id_space)
        return Item(
            self.name, speaker, _bare(self.text) if is_read else "", is_read, bool(self.text), space
        )


@dataclass(frozen=True)
class Edition:
    """What a release says of itself."""

    code: str
    language: str
    version: str
    day: date
    quorum: int


def _clip(fields: dict[str, Any]) -> Clip:
    fields["parts"] = [
        Part(**part | {"silver": part["silver"] and Silver(**part["silver"])})
        for part in fields["parts"]
    ]
    fields["pairs"] = [Pair(**each) for each in fields.get("pairs", ())]
    return Clip(**fields)


@dataclass(frozen=True)
class Manifest:
    file: Path

    def write(self, clips: Iterable[Clip]) -> Manifest:
        encode = json.JSONEncoder(default=vars, ensure_ascii=False).encode
        with gzip.GzipFile(self.file, "wb", compresslevel=1, mtime=0) as lines:
            lines.writelines(f"{encode(vars(clip))}\n".encode() for clip in clips)
        return self

    def clips(self, *kinds: str) -> Iterator[Clip]:
        """Yield the clips of some kinds, or of all."""
        starts = tuple(f'{{"kind": "{kind}"' for kind in kinds) or ""
        with gzip.open(self.file, "rt", encoding="utf-8", newline="\n") as lines:
            yield from (_clip(json.loads(line)) for line in lines if line.startswith(starts))
