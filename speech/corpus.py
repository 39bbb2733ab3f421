"""Corpora on disk: a table of `path` and `sentence` beside its audio."""

import tarfile
import tempfile
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path, PureWindowsPath
from shutil import copyfileobj

from speech import audio, tables
from speech.errors import InputError

HEADINGS: tables.Headings = {
    "path": ["path", "audio_file", "file_name", "file", "archivo"],
    "sentence": ["sentence", "transcription", "text", "transcripción", "texto"],
}
ARCHIVE_ENDINGS = (".tar.gz", ".tgz", ".tar")

_TABLE_ENDINGS = {".tsv", ".csv", ".txt", *tables.SPREADSHEET_ENDINGS}
_AUDIO_FOLDERS = ("clips", "audios", "")
# What editors and spreadsheets do to text unasked: other spaces, and curly quotes.
_UNDO_EDITORS = str.maketrans("\u00a0\u202f\t\n\u2018\u2019\u201c\u201d", "    ''\"\"")


@dataclass(frozen=True)
class Clip:
    """Audio, and the name that a table knows it by."""

    name: str
    file: Path


def _table_clips(table: Path) -> Iterator[Clip]:
    for row in tables.read_table(table, HEADINGS, ["path"]):
        places = (table.parent / folder / row["path"] for folder in _AUDIO_FOLDERS)
        yield Clip(row["path"], next(filter(Path.is_file, places), table.parent / row["path"]))


def _is_audio(path: Path) -> bool:
    return path.suffix.lower() in audio.ENDINGS and not path.name.startswith(".")


def _folder_clips(folder: Path) -> Iterator[Clip]:
    for file in sorted(filter(_is_audio, folder.rglob("*"))):
        within = file.relative_to(folder)
        yield Clip(file.name if within.parent.name in _AUDIO_FOLDERS else within.as_posix(), file)


def _archive_clips(archive: Path) -> Iterator[Clip]:
    try:
        with tarfile.open(archive, "r|*") as tar:
            for member in tar:
                wanted = member.isfile() and _is_audio(Path(member.name))
                if wanted and (content := tar.extractfile(member)):
                    with tempfile.NamedTemporaryFile() as file:
                        copyfileobj(content, file)
                        file.flush()
                        yield Clip(Path(member.name).name, Path(file.name))
    except (tarfile.TarError, EOFError) as error:
        raise InputError(f"{archive} is a damaged archive: {error}") from error


def clips_in(source: Path) -> Iterator[Clip]:
    """Yield the audio of a folder, an archive, a table or one file.

    An archive's clip is on disk only until the next one is asked for.
    """
    source.stat()
    if source.is_dir():
        return _folder_clips(source)
    if source.name.lower().endswith(ARCHIVE_ENDINGS):
        return _archive_clips(source)
    if source.suffix.lower() in _TABLE_ENDINGS:
        return _table_clips(source)
    return iter([Clip(str(source), source)])


def read_sentences(table: Path) -> dict[str, str]:
    """Return each clip's text, by path."""
    sentences: dict[str, str] = {}
    for row in tables.read_table(table, HEADINGS, ["path", "sentence"]):
        if not row["path"]:
            raise InputError(f"{table}, line {row.line}: the row has no path")
        text = unicodedata.normalize("NFC", row["sentence"]).translate(_UNDO_EDITORS)
        if sentences.setdefault(row["path"], text) != text:
            raise InputError(f"{table}, line {row.line}: a second text for {row['path']}")
    return sentences


def pair_sentences(reference: Path, hypothesis: Path) -> list[tuple[str, str]]:
    """Pair each reference text with the hypothesis for the same clip.

    Clips are matched by path or, where no two share one, by file name.
    """
    both = [read_sentences(reference), read_sentences(hypothesis)]
    by_name = [{PureWindowsPath(path).name: text for path, text in one.items()} for one in both]
    said, heard = by_name if list(map(len, by_name)) == list(map(len, both)) else both
    if missing := [path for path in said if path not in heard]:
        raise InputError(
            f"{hypothesis} lacks {len(missing)} of the {len(said)} clips in {reference},"
            f" such as {missing[0]}"
        )
    return [(text, heard[path]) for path, text in said.items()]
