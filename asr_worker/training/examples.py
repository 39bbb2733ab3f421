"""What a model learns from and is tested on: audio, and the words said in it."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from speech import audio, corpus, tables
from speech.convention import Convention
from speech.errors import InputError
from speech.leaks import DEV, SPLITS, TEST, TRAIN, UNASSIGNED

# Common Voice's tables of what was never accepted.
_NOT_ACCEPTED = {"invalidated", "other"}


@dataclass(frozen=True)
class Example:
    """`span` is a part of the file, in milliseconds."""

    file: Path
    span: tuple[int, int] | None
    text: str
    split: str = ""
    speaker: str = ""
    is_read: bool = False
    is_silver: bool = False
    age: str = ""
    gender: str = ""
    length_ms: int = 0

    def blocks(self) -> Iterator[audio.Samples]:
        return audio.decode_span(self.file, *self.span) if self.span else audio.decode(self.file)

    def samples(self) -> audio.Samples:
        return np.concatenate(list(self.blocks()))


def _normalised_beside(table: Path) -> dict[str, str]:
    if not (file := table.with_name(corpus.NORMALISED)).is_file():
        return {}
    columns = ["clip", "normalised"]
    rows = tables.read_table(file, {name: [name] for name in columns}, columns)
    return {row["clip"]: row["normalised"] for row in rows}


def _span(table: Path, row: tables.Row) -> tuple[int, int] | None:
    if not (row["start_ms"] or row["end_ms"]):
        return None
    start, end = (row[column].removesuffix(".0") for column in ("start_ms", "end_ms"))
    if start.isdecimal() and end.isdecimal():
        return int(start), int(end)
    raise InputError(f"{table}, line {row.line}: start_ms and end_ms must be whole numbers")


def _in_table(table: Path, split: str, convention: Convention) -> Iterator[Example]:
    rows = list(tables.read_table(table, corpus.HEADINGS, ["path"]))
    is_read, normalised = corpus.is_read_speech(rows), _normalised_beside(table)
    for row in rows:
        span = _span(table, row)
        given = row["normalised"] or (None if span else normalised.get(row["path"]))
        text = given or row["sentence"] if corpus.item_of(row).is_gold else row["machine_text"]
        yield Example(
            file=corpus.audio_file(table, row["path"]),
            span=span,
            text=convention.normalise(text),
            split=row["split"].lower() or split,
            speaker=row["client_id"],
            is_read=is_read,
            is_silver=bool(row["machine_text"]) and not row["sentence"],
            age=row["age"],
            gender=row["gender"],
        )


def _rows(source: Path, convention: Convention) -> Iterator[Example]:
    if not source.is_dir():
        yield from _in_table(source, "", convention)
        return
    for table in corpus.tables_in(source):
        name = table.stem.lower()
        split = name if name in SPLITS else UNASSIGNED if name == "validated" else ""
        if name not in _NOT_ACCEPTED:
            with suppress(tables.NoHeaderError):
                yield from _in_table(table, split, convention)


def _in_corpus(source: Path, convention: Convention) -> list[Example]:
    """Return each clip or span once, with its best text and the split that its corpus gives it."""
    found = list(_rows(source, convention))
    # Tables repeat each other's clips, and one of spans says nothing of speakers.
    speakers = {each.file: each.speaker for each in found if each.speaker}
    splits = {
        each.file: split
        for split in (UNASSIGNED, TRAIN, DEV, TEST)
        for each in found
        if each.split == split
    }
    once: dict[object, Example] = {}
    for each in sorted(found, key=lambda each: (not each.text, each.is_silver)):
        once.setdefault((each.file, each.span), each)
    return [
        replace(each, speaker=speakers.get(each.file, ""), split=splits.get(each.file, each.split))
        for each in once.values()
    ]


def _one_form(examples: Iterable[Example], prefer_spans: bool) -> list[Example]:
    """A release gives an answer both whole and in spans."""
    forms: defaultdict[Path, dict[bool, list[Example]]] = defaultdict(lambda: defaultdict(list))
    for each in examples:
        forms[each.file][bool(each.span)].append(each)
    return [
        each for both in forms.values() for each in both[prefer_spans] or both[not prefer_spans]
    ]


def _open_splits(found: list[Example]) -> set[str]:
    """Unassigned clips share speakers and sentences with dev and test, if there are those."""
    has_held_out = any(each.split in (DEV, TEST) for each in found)
    return {TRAIN, ""} if has_held_out else {TRAIN, "", UNASSIGNED}


def for_training(source: Path, convention: Convention, takes_silver: bool) -> list[Example]:
    """Return the transcribed clips of train and of dev."""
    found = _in_corpus(source, convention)
    splits = _open_splits(found)
    gold = [each for each in found if each.text and not each.is_silver]
    gold = _one_form((each for each in gold if each.split in {DEV, *splits}), prefer_spans=True)
    whole = {each.file for each in gold if not each.span}
    silver = [each for each in found if each.text and each.is_silver and each.split in splits]
    return gold + [each for each in silver if takes_silver and each.file not in whole]


def of_train_speakers(source: Path, teaches_words: bool) -> list[Example]:
    """Return their whole files, or all the audio that there is where no table describes it.

    Where a model will learn what is said, their readings of held-out sentences are left out.
    """
    has_tables = source.is_dir() or corpus.is_table(source)
    if not (found := _in_corpus(source, Convention()) if has_tables else []):
        return [Example(clip.file, None, "") for clip in corpus.clips_in(source)]
    splits = _open_splits(found)
    trained = {each.speaker for each in found if each.split in splits} - {""}
    held_out = {each.speaker for each in found if each.split in (DEV, TEST)} - {""}
    files = {
        each.file: each
        for each in found
        if each.speaker not in held_out
        and (
            each.split in splits
            or (each.speaker in trained and not (teaches_words and each.is_read))
        )
    }
    return [
        replace(each, span=None, is_silver=False)
        if teaches_words
        else Example(file, None, "", speaker=each.speaker)
        for file, each in files.items()
    ]


def _gold(source: Path, convention: Convention) -> list[Example]:
    gold = (each for each in _in_corpus(source, convention) if each.text and not each.is_silver)
    return _one_form(gold, prefer_spans=False)


def held_out(source: Path, convention: Convention) -> dict[str, list[Example]]:
    gold = _gold(source, convention)
    return {split: [each for each in gold if each.split == split] for split in (DEV, TEST)}


def for_testing(source: Path, convention: Convention) -> list[Example]:
    """Return the gold of a corpus's test split or, if it has none, all of its gold."""
    gold = _gold(source, convention)
    return [each for each in gold if each.split == TEST] or gold


def length_ms(example: Example) -> int:
    return sum(map(len, example.blocks())) * 1000 // audio.RATE
