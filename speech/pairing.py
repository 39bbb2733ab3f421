"""Pair the texts of a reference table with those of a hypothesis table."""

import unicodedata
from pathlib import Path, PureWindowsPath

from speech import tables
from speech.corpus import HEADINGS
from speech.errors import InputError

# What editors and spreadsheets do to text unasked: other spaces, and curly quotes.
_UNDO_EDITORS = str.maketrans("\u00a0\u202f\t\n\u2018\u2019\u201c\u201d", "    ''\"\"")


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
