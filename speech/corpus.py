"""Corpora on disk: Common Voice's folders, or a table of `path` and `sentence` with audio."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

from speech import audio, leaks, tables
from speech.spelling import bare

HEADINGS: tables.Headings = {
    "path": ["path", "audio_file", "file_name", "file", "audio", "archivo"],
    "sentence": ["sentence", "transcription", "transcript", "text", "transcripción", "texto"],
    "client_id": ["client_id", "speaker_id", "speaker", "hablante"],
    "as_written": ["transcription_raw"],
    "place": ["accents", "accent"],
    **{
        name: [name]
        for name in (
            *("sentence_id", "sentence_domain", "up_votes", "down_votes", "votes", "prompt"),
            *("audio_id", "age", "gender", "locale", "split", "segment", "start_ms", "end_ms"),
            *("machine_text", "machine_words", "model", "confidence", "normalised"),
        )
    },
}

# In a Rimay release: each `clip`, and its text `normalised` by the community's spelling rules.
NORMALISED = "normalised.tsv"

_TABLE_ENDINGS = {".tsv", ".csv", *tables.SPREADSHEET_ENDINGS}
_AUDIO_FOLDERS = ("clips", "audios", "audio", "wavs", "")


@dataclass(frozen=True)
class Clip:
    """Audio, and the name that a table knows it by."""

    name: str
    file: Path


def is_table(path: Path) -> bool:
    return path.suffix.lower() in {".txt", *_TABLE_ENDINGS}


def tables_in(source: Path) -> list[Path]:
    """Return a table, or those in a folder, with `validated` before the tables that repeat it."""
    if not source.is_dir():
        return [source]
    found = [
        path
        for path in source.rglob("*")
        if path.suffix.lower() in _TABLE_ENDINGS and not path.name.startswith((".", "~"))
    ]
    return sorted(found, key=lambda path: (path.stem != "validated", path))


def audio_file(table: Path, path: str) -> Path:
    """Return where a row's audio is or, if it is nowhere, where it should be."""
    path = path.replace("\\", "/")
    places = (table.parent / folder / path for folder in _AUDIO_FOLDERS)
    return next(filter(Path.is_file, places), table.parent / path)


def is_spontaneous(row: tables.Row) -> bool:
    return (
        "audio_id" in row.cells
        or "prompt" in row.cells
        or Path(row["path"]).name.startswith("spontaneous-speech")
    )


def is_read_speech(rows: Iterable[tables.Row]) -> bool:
    """A table that does not say is of read speech if its speakers repeat each other's texts."""
    speakers = defaultdict(set)
    for row in rows:
        if is_spontaneous(row):
            return False
        if "up_votes" in row.cells or "sentence_id" in row.cells:
            return True
        if len((text := bare(row["sentence"])).split()) > 1:
            speakers[text].add(row["client_id"] or row["path"])
    return sum(len(each) > 1 for each in speakers.values()) > 0.1 * len(speakers)


def corpus_name(source: Path) -> str:
    """Return a name that tells corpora apart, without the folders above: they may name someone."""
    whole = source.resolve()
    return f"{whole.parent.name}/{whole.name}" if is_table(source) else whole.name


def item_of(row: tables.Row) -> leaks.Item:
    """A row that is not known to be spontaneous counts as read, so that its text cannot leak."""
    has_text = bool(row["sentence"])
    folder, _, name = row["path"].replace("\\", "/").rpartition("/")
    return leaks.Item(
        path=name if folder.rpartition("/")[2] in _AUDIO_FOLDERS else row["path"],
        speaker=row["client_id"],
        text=row["sentence"],
        is_read=has_text and not is_spontaneous(row),
        is_gold=has_text and row["votes"] != "0",
        id_space=leaks.id_space(row["client_id"]),
        sentence_id=row["sentence_id"],
    )


def _is_audio(path: Path) -> bool:
    return path.suffix.lower() in audio.ENDINGS and not path.name.startswith(".")


def clips_in(source: Path) -> Iterator[Clip]:
    """Yield the audio of a folder, of a table, or of one file."""
    if source.is_dir():
        for file in sorted(filter(_is_audio, source.rglob("*"))):
            within = file.relative_to(source)
            yield Clip(
                file.name if within.parent.name in _AUDIO_FOLDERS else within.as_posix(), file
            )
    elif is_table(source):
        for row in tables.read_table(source, HEADINGS, ["path"]):
            yield Clip(row["path"], audio_file(source, row["path"]))
    else:
        yield Clip(str(source), source)
