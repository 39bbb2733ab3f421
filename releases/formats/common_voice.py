"""Common Voice's archives of read and of spontaneous speech."""

import io
import json
import tarfile
import tempfile
import zlib
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from datetime import UTC, datetime, time
from functools import partial
from pathlib import Path
from typing import IO, cast

from recordings.models import FIRST_PUBLIC_NUMBER
from releases.formats.audio import mp3_of
from releases.manifest import MACHINE_VERIFIED, READ, REPEATED, Clip, Edition, Manifest
from speech.corpus import NORMALISED
from speech.leaks import SPLITS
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
# Marks an archive as Rimay's, so that an import can trust its splits and segments.
MARKER = "rimay.json"
SEGMENTS, SILVER = "segments.tsv", "silver-segments.tsv"


def folder_in_archive(kind: str, edition: Edition) -> str:
    version = f"corpus-{edition.version}-{edition.day}"
    return f"cv-{version}/{edition.code}" if kind == READ else f"sps-{version}-{edition.code}"


def archive_name(kind: str, edition: Edition) -> str:
    return folder_in_archive(kind, edition).replace("/", "-") + ".tar.gz"


def audio_path(clip: Clip, edition: Edition) -> str:
    inner = "clips" if clip.kind == READ else "audios"
    return f"{folder_in_archive(clip.kind, edition)}/{inner}/{clip.name}"


class _Gzip(io.RawIOBase):
    """MP3 has no repeats to find. Looking only for runs packs it as small, several times faster."""

    def __init__(self, file: IO[bytes]) -> None:
        self.file, self.packer = file, zlib.compressobj(wbits=31, memLevel=9, strategy=zlib.Z_RLE)

    def write(self, data: bytes) -> int:  # type: ignore[override]
        self.file.write(self.packer.compress(data))
        return len(data)

    def close(self) -> None:
        if not self.closed:
            self.file.write(self.packer.flush())
        super().close()


class _Archive:
    """Tables gather in temporary files while the audio is written, and follow it."""

    def __init__(self, tar: tarfile.TarFile, kind: str, edition: Edition, stack: ExitStack) -> None:
        self.tar, self.edition, self.stack = tar, edition, stack
        self.folder = folder_in_archive(kind, edition)
        self.time = int(datetime.combine(edition.day, time(), UTC).timestamp())

    def add(self, path: str, file: IO[bytes]) -> None:
        member = tarfile.TarInfo(path)
        member.size, member.mtime = file.seek(0, io.SEEK_END), self.time
        file.seek(0)
        self.tar.addfile(member, file)
        self.tar.members.clear()  # type: ignore[attr-defined]

    def text(self, name: str, content: str) -> None:
        self.add(f"{self.folder}/{name}", io.BytesIO(content.encode()))

    def audio(self, clip: Clip) -> None:
        self.add(audio_path(clip, self.edition), io.BytesIO(mp3_of(clip)))

    @contextmanager
    def _table(self, name: str) -> Iterator[IO[str]]:
        with tempfile.TemporaryFile("w+", encoding="utf-8", newline="") as table:
            yield table
            table.flush()
            self.add(f"{self.folder}/{name}", cast(IO[bytes], table.buffer))

    def table(self, name: str, columns: str) -> Callable[[Iterable[object]], None]:
        """Return a function that adds a row."""
        add_row = partial(write_row, self.stack.enter_context(self._table(name)))
        add_row(columns.split())
        return add_row


def _read_speech(archive: _Archive, clips: Iterable[Clip], code: str) -> None:
    names = ("validated", "invalidated", "other", *SPLITS)
    tables = {name: archive.table(f"{name}.tsv", CLIP_COLUMNS) for name in names}
    durations = archive.table("clip_durations.tsv", "clip duration[ms]")
    sentences: dict[str, Clip] = {}
    readings: Counter[str] = Counter()
    for clip in clips:
        archive.audio(clip)
        row = [
            *(clip.client_id, clip.name, clip.sentence_id, clip.text, clip.domain, clip.up_votes),
            *(clip.down_votes, clip.age, clip.gender, clip.place, "", code),
            MACHINE_VERIFIED if clip.is_machine_verified else REPEATED * clip.is_repeated,
        ]
        tables["validated"](row)
        if clip.split in SPLITS:
            tables[clip.split](row)
        durations([clip.name, clip.duration_ms])
        sentences.setdefault(clip.sentence_id, clip)
        readings[clip.sentence_id] += 1

    archive.table("unvalidated_sentences.tsv", f"{SENTENCE_COLUMNS} up_votes down_votes status")
    validated = archive.table("validated_sentences.tsv", f"{SENTENCE_COLUMNS} is_used clips_count")
    reported = archive.table("reported.tsv", "sentence sentence_id locale reason")
    for key, clip in sentences.items():
        validated([key, clip.text, "", clip.domain, clip.source, 1, readings[key]])
        for reason in clip.prompt_reports:
            reported([clip.text, key, code, reason])


def _answer_row(clip: Clip, language: str) -> list[object]:
    seconds, is_gold = clip.duration_ms / 1000, bool(clip.text)
    rate = len(clip.text.replace(" ", "")) / seconds
    tags = {
        "short-audio": seconds < 2,
        "long-audio": seconds > 300,
        "transcription-length": is_gold and rate < 3,
        "speech-rate": rate > 30,
    }
    return [
        *(clip.client_id, FIRST_PUBLIC_NUMBER + clip.id, clip.name, clip.duration_ms),
        *(clip.prompt_id, clip.prompt),
        *(clip.text, clip.up_votes if is_gold else 0),
        *(clip.age, clip.gender, clip.place, "", language, 0, len(clip.prompt_reports)),
        int(is_gold and any(part.is_edited for part in clip.parts)),
        clip.split,
        round(rate, 2) if is_gold else None,
        "|".join(tag for tag, applies in tags.items() if applies),
    ]


def _spontaneous_speech(archive: _Archive, clips: Iterable[Clip], edition: Edition) -> None:
    answers = archive.table(f"ss-corpus-{edition.code}.tsv", ANSWER_COLUMNS)
    span = "audio_file start_ms end_ms split"
    segments = archive.table(SEGMENTS, f"{span} transcription normalised")
    drafts = archive.table(SILVER, f"{span} machine_text model confidence machine_words")
    for clip in clips:
        archive.audio(clip)
        answers(_answer_row(clip, edition.language))
        for part in clip.parts:
            where = (clip.name, part.start_ms, part.end_ms, clip.split)
            segments([*where, part.gold, part.normalised])
            if silver := part.silver:
                drafts([*where, silver.text, silver.model, silver.confidence, silver.words])


def _noting_normalised(archive: _Archive, clips: Iterable[Clip]) -> Iterator[Clip]:
    """It has a table of its own, since readers of Common Voice's expect their exact columns."""
    add_row = archive.table(NORMALISED, "clip normalised")
    for clip in clips:
        if clip.text:
            add_row([clip.name, clip.normalised])
        yield clip


def write(kind: str, manifest: Manifest, edition: Edition, datasheet: str, folder: Path) -> Path:
    path = folder / archive_name(kind, edition)
    with (
        path.open("wb") as file,
        _Gzip(file) as packed,
        tarfile.open(fileobj=packed, mode="w|", bufsize=65_536, copybufsize=65_536) as tar,  # type: ignore[call-overload]
        ExitStack() as tables,
    ):
        archive = _Archive(tar, kind, edition, tables)
        archive.text("README.md", datasheet)
        archive.text(MARKER, json.dumps({"format": 1, "quorum": edition.quorum}))
        clips = _noting_normalised(archive, manifest.clips(kind))
        if kind == READ:
            _read_speech(archive, clips, edition.code)
        else:
            _spontaneous_speech(archive, clips, edition)
    return path
