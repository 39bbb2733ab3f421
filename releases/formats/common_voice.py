"""Common Voice's archives of read and of spontaneous speech."""

import gzip
import json
import tarfile
import tempfile
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from datetime import UTC, datetime, time
from pathlib import Path
from typing import IO, cast

from django.core.files.storage import default_storage

from recordings.models import Kind
from releases.manifest import Clip, Edition, Manifest
from speech.tables import write_row

CLIP_COLUMNS = (
    "client_id path sentence_id sentence sentence_domain up_votes down_votes"
    " age gender accents variant locale segment"
)
ANSWER_COLUMNS = (
    "client_id audio_id audio_file duration_ms prompt_id prompt transcription votes age gender"
    " accents variant language prompt_upvotes prompt_reports is_edited split char_per_sec"
    " quality_tags"
)
SENTENCE_COLUMNS = "sentence_id sentence variant sentence_domain source"

Rows = Iterable[Iterable[object]]


class _Archive:
    def __init__(self, tar: tarfile.TarFile, folder: str, edition: Edition) -> None:
        self.tar, self.folder = tar, folder
        self.time = int(datetime.combine(edition.day, time(), UTC).timestamp())

    def add(self, name: str, file: IO[bytes]) -> None:
        member = tarfile.TarInfo(f"{self.folder}/{name}")
        member.size, member.mtime = file.seek(0, 2), self.time
        file.seek(0)
        self.tar.addfile(member, file)
        self.tar.members.clear()  # type: ignore[attr-defined]

    @contextmanager
    def text(self, name: str) -> Iterator[IO[str]]:
        with tempfile.TemporaryFile("w+", encoding="utf-8", newline="") as text:
            yield text
            text.flush()
            self.add(name, cast(IO[bytes], text.buffer))

    def table(self, name: str, columns: str, rows: Rows = ()) -> None:
        with self.text(name) as table:
            write_row(table, columns.split())
            for row in rows:
                write_row(table, row)

    def audio(self, name: str, clip: Clip) -> None:
        with default_storage.open(clip.stored_as) as mp3:
            self.add(name, cast(IO[bytes], mp3.file))


@contextmanager
def _archive(path: Path, folder: str, edition: Edition, datasheet: str) -> Iterator[_Archive]:
    with (
        gzip.GzipFile(path, "wb", compresslevel=1, mtime=0) as packed,
        tarfile.open(fileobj=packed, mode="w") as tar,
    ):
        archive = _Archive(tar, folder, edition)
        with archive.text("README.md") as readme:
            readme.write(datasheet)
        yield archive


def file_name(clip: Clip, edition: Edition) -> str:
    if clip.kind == Kind.SENTENCE:
        return f"rimay_{edition.code}_{clip.id}.mp3"
    return f"spontaneous-speech-{edition.code}-{clip.id}.mp3"


def _clip_row(clip: Clip, edition: Edition) -> list[object]:
    return [
        *(clip.client_id, file_name(clip, edition), clip.sentence_id, clip.prompt, clip.domain),
        *(clip.up_votes, clip.down_votes, clip.age, clip.gender, clip.place, "", edition.code, ""),
    ]


def write_read_speech(manifest: Manifest, edition: Edition, datasheet: str, folder: Path) -> Path:
    def clips() -> Iterator[Clip]:
        return manifest.clips(Kind.SENTENCE)

    sentences: dict[str, Clip] = {}
    readings: Counter[str] = Counter()
    for clip in clips():
        sentences.setdefault(clip.sentence_id, clip)
        readings[clip.sentence_id] += 1

    top = f"cv-corpus-{edition.number}.0-{edition.day}"
    path = folder / f"{top}-{edition.code}.tar.gz"
    with _archive(path, f"{top}/{edition.code}", edition, datasheet) as archive:
        archive.table("validated.tsv", CLIP_COLUMNS, (_clip_row(c, edition) for c in clips()))
        for empty in ("invalidated", "other", "train", "dev", "test"):
            archive.table(f"{empty}.tsv", CLIP_COLUMNS)
        archive.table(
            "clip_durations.tsv",
            "clip duration[ms]",
            ((file_name(clip, edition), clip.duration_ms) for clip in clips()),
        )
        archive.table(
            "validated_sentences.tsv",
            f"{SENTENCE_COLUMNS} is_used clips_count",
            (
                (key, c.prompt, "", c.domain, c.source, 1, readings[key])
                for key, c in sentences.items()
            ),
        )
        archive.table("unvalidated_sentences.tsv", f"{SENTENCE_COLUMNS} up_votes down_votes status")
        archive.table(
            "reported.tsv",
            "sentence sentence_id locale reason",
            (
                (clip.prompt, key, edition.code, reason)
                for key, clip in sentences.items()
                for reason in clip.prompt_reports
            ),
        )
        for clip in clips():
            archive.audio(f"clips/{file_name(clip, edition)}", clip)
    return path


def _answer_row(clip: Clip, edition: Edition) -> list[object]:
    seconds, gold = clip.duration_ms / 1000, clip.gold
    rate = sum(not character.isspace() for character in gold) / seconds
    tags = {
        "short-audio": seconds < 2,
        "long-audio": seconds > 300,
        "transcription-length": bool(gold) and rate < 3,
        "speech-rate": rate > 30,
    }
    return [
        *(clip.client_id, clip.id, file_name(clip, edition), clip.duration_ms),
        *(clip.prompt_id, clip.prompt, gold, int(bool(gold))),
        *(clip.age, clip.gender, clip.place, "", edition.language, 0, len(clip.prompt_reports)),
        int(bool(gold) and any(part.is_edited for part in clip.parts)),
        "unassigned",
        round(rate, 2) if gold else None,
        "|".join(tag for tag, applies in tags.items() if applies),
    ]


def write_spontaneous_speech(
    manifest: Manifest, edition: Edition, datasheet: str, folder: Path
) -> Path:
    def clips() -> Iterator[Clip]:
        return manifest.clips(Kind.QUESTION)

    top = f"sps-corpus-{edition.number}.0-{edition.day}-{edition.code}"
    path = folder / f"{top}.tar.gz"
    with _archive(path, top, edition, datasheet) as archive:
        archive.table(
            f"ss-corpus-{edition.code}.tsv",
            ANSWER_COLUMNS,
            (_answer_row(clip, edition) for clip in clips()),
        )
        archive.table(
            "gold-segments.tsv",
            "audio_file start_ms end_ms transcription",
            (
                (file_name(clip, edition), part.start_ms, part.end_ms, part.gold)
                for clip in clips()
                for part in clip.parts
                if part.gold is not None
            ),
        )
        archive.table(
            "silver-segments.tsv",
            "audio_file start_ms end_ms machine_text model confidence machine_words",
            (
                (
                    *(file_name(clip, edition), part.start_ms, part.end_ms),
                    *(silver.text, silver.model, silver.confidence),
                    json.dumps(silver.words, ensure_ascii=False),
                )
                for clip in clips()
                for part in clip.parts
                if (silver := part.silver)
            ),
        )
        for clip in clips():
            archive.audio(f"audios/{file_name(clip, edition)}", clip)
    return path
