"""A corpus's tables as entries to import, and the rows that cannot be."""

import json
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from community.models import Age, Gender
from recordings.models import Kind
from releases.formats.common_voice import MARKER, SEGMENTS, SILVER
from releases.manifest import REPEATED
from speech import corpus, tables
from speech.errors import InputError
from speech.leaks import SPLITS
from speech.spelling import bare, tidy

_MOST_VOTES = 30_000
_AGES = {"forties": Age.FORTIES.value, **{age: age for age in Age.values}}
_GENDERS = {
    "male": Gender.MALE.value,
    "female": Gender.FEMALE.value,
    **{g: g for g in Gender.values},
}


@dataclass(frozen=True)
class Problem:
    where: str
    reason: str


@dataclass
class Span:
    start_ms: int
    end_ms: int
    gold: str = ""
    silver: dict[str, Any] | None = None


@dataclass(frozen=True)
class Entry:
    where: str
    name: str
    file: Path
    kind: Kind
    client_id: str
    traits: dict[str, str]
    prompt: str
    domain: str
    transcript: str
    is_gold: bool
    is_repeated: bool
    up_votes: int
    down_votes: int
    is_from_rimay: bool
    # Only Rimay's own archives have these.
    split: str = ""
    spans: list[Span] = field(default_factory=list)


def _rows(table: Path) -> Iterator[tables.Row]:
    return tables.parse_table(tables.read_file(table), table.name, corpus.HEADINGS, ["path"])


def _count(row: tables.Row, column: str) -> int:
    text = row[column].removesuffix(".0") or "0"
    if not text.isdecimal() or len(text) > 9 or int(text) > _MOST_VOTES:
        raise InputError(f"{column} is {row[column]!r}, which is not a number of votes")
    return int(text)


def _kind_of(table: Path) -> Kind:
    return Kind.SENTENCE if corpus.is_read_speech(_rows(table)) else Kind.QUESTION


class _Extras:
    """The splits and segments in one of Rimay's own archives. Any other corpus has none."""

    def __init__(self, folder: Path) -> None:
        self.is_ours = (folder / MARKER).is_file()
        self.splits: dict[str, str] = {}
        self.spans: defaultdict[str, dict[str, Span]] = defaultdict(dict)

        def rows(name: str) -> Iterator[tables.Row]:
            return _rows(folder / name) if self.is_ours and (folder / name).is_file() else iter(())

        for split in SPLITS:
            self.splits |= {row["path"]: split for row in rows(f"{split}.tsv")}
        try:
            for row in rows(SEGMENTS):
                span = Span(int(row["start_ms"]), int(row["end_ms"]), tidy(row["sentence"]))
                self.spans[row["path"]][row["start_ms"]] = span
                self.splits[row["path"]] = row["split"]
            for row in rows(SILVER):
                self.spans[row["path"]][row["start_ms"]].silver = {
                    "text": tidy(row["machine_text"]),
                    "model": row["model"][:300] or "unknown",
                    "confidence": float(row["confidence"]) if row["confidence"] else None,
                    "words": list(map(_word, json.loads(row["machine_words"]))),
                }
        except (KeyError, ValueError, TypeError) as error:
            raise InputError(f"{SEGMENTS} or {SILVER} is damaged: {error}") from error


def _word(word: dict[str, Any]) -> dict[str, Any]:
    kinds = {"text": str, "start_ms": int, "end_ms": int, "confidence": float}
    return {name: kind(word[name]) for name, kind in kinds.items()}


def _entry(row: tables.Row, where: str, file: Path, kind: Kind, extras: _Extras) -> Entry:
    is_read, text = kind == Kind.SENTENCE, tidy(row["as_written"] or row["sentence"])
    if is_read and not bare(text):
        raise InputError("it has no sentence")
    votes = _count(row, "up_votes" if is_read else "votes")
    # Where a table counts no votes, whoever imports it vouches for its transcripts.
    is_gold = bool(text) and not is_read and (votes > 0 or "votes" not in row.cells)
    return Entry(
        where=where,
        name=tidy(row["path"])[-300:],
        file=file,
        kind=kind,
        client_id=row["client_id"],
        traits={
            "age": _AGES.get(row["age"].lower(), ""),
            "gender": _GENDERS.get(row["gender"].lower(), ""),
            "place": tidy(row["place"])[:100],
        },
        prompt=text if is_read else tidy(row["prompt"]),
        domain=",".join(dict.fromkeys(tidy(row["sentence_domain"]).split(",")))[:200],
        transcript="" if is_read else text,
        is_gold=is_gold,
        is_repeated=row["segment"] == REPEATED,
        up_votes=votes,
        down_votes=_count(row, "down_votes"),
        is_from_rimay=extras.is_ours,
        split=extras.splits.get(row["path"], ""),
        spans=list(extras.spans[row["path"]].values()),
    )


def _clip_tables(source: Path) -> Iterator[Path]:
    for table in corpus.tables_in(source):
        if table != source and table.name in (SEGMENTS, SILVER):
            continue
        try:
            next(_rows(table), None)
        except tables.NoHeaderError:
            if table == source:
                raise
        else:
            yield table


def read_entries(source: Path, code: str, kind: Kind | None) -> Iterator[Entry | Problem]:
    """Yield each clip of a folder or table once, from the first table that lists it."""
    seen: set[Path] = set()
    root = source.resolve() if source.is_dir() else None
    if not (found := list(_clip_tables(source))):
        raise InputError("the corpus has no table with a `path` column")
    for table in found:
        table_kind, extras = kind or _kind_of(table), _Extras(table.parent)
        for row in _rows(table):
            where = f"{table.name}, line {row.line} ({row['path']})"
            try:
                if row.problem or not row["path"]:
                    raise InputError(row.problem or "it has no path")
                file = corpus.audio_file(table, row["path"]).resolve()
                if file in seen:
                    continue
                seen.add(file)
                if root and not file.is_relative_to(root):
                    raise InputError("its path leaves the corpus")
                if row["locale"].lower() not in ("", code.lower()):
                    raise InputError(f"it is in {row['locale']}, and this site collects {code}")
                yield _entry(row, where, file, table_kind, extras)
            except (InputError, OSError) as error:
                yield Problem(where, str(error))
