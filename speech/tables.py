"""Tables and lists as people save them, and tables as researchers' tools read them."""

import csv
import io
import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import IO

import charset_normalizer
from python_calamine import CalamineError, CalamineWorkbook

from speech.errors import InputError

SPREADSHEET_ENDINGS = {".xlsx", ".xlsm", ".xls", ".ods"}
LARGEST_FILE = 1024**3

# Each wanted column, with the headings that it may have, best first.
Headings = Mapping[str, Sequence[str]]
Line = tuple[int, list[str]]

_SEPARATORS = "\t;,|"
_LINES_ABOVE_HEADER, _TITLE_LINES = 30, 6
_LONGEST_QUOTED_LINES = 100


@dataclass(frozen=True)
class Row:
    line: int
    cells: Mapping[str, str]
    problem: str = ""
    header: Sequence[str] = ()
    values: Sequence[str] = ()

    def __getitem__(self, column: str) -> str:
        return self.cells.get(column, "")


class NoHeaderError(InputError):
    def __init__(self, name: str, columns: Sequence[str]) -> None:
        wanted = ", ".join(columns)
        super().__init__(f"{name}: no header row names the columns {wanted}", "no_header")


def text_lines(content: bytes, name: str) -> list[str]:
    """Return the lines of a text file in Unicode, or as Windows saves Western languages."""
    encodings = ["utf_8", "utf_16", "utf_32", "cp1252"]
    matches = charset_normalizer.from_bytes(content, cp_isolation=encodings, threshold=1)
    match = min(matches, key=lambda each: "utf_8" not in each.could_be_from_charset, default=None)
    if match is None or "\0" in (text := str(match)):
        raise InputError(f"{name} is not a text file or a spreadsheet", "not_text")
    return re.split(r"\r*\n|\r", text)


def _quoted(lines: Sequence[str], start: int, separator: str, width: int) -> tuple[list[str], int]:
    """Return the cells of the row at `start`, and how many lines they take.

    Spreadsheets quote cells and Common Voice never does, so a quote counts only where it is
    well formed and does not swallow a following row.
    """
    plain = lines[start].split(separator)
    following = (line + "\n" for line in lines[start : start + _LONGEST_QUOTED_LINES])
    reader = csv.reader(following, delimiter=separator, strict=True, skipinitialspace=False)
    try:
        cells = next(reader)
    except csv.Error:
        return plain, 1
    taken = reader.line_num
    if taken > 1 and len(plain) >= width and lines[start + taken - 1].count(separator) >= width - 1:
        return (plain, 1) if width > 1 or separator == "\t" else (cells, taken)
    return cells, taken


def split_lines(
    lines: Sequence[str], separator: str, start: int = 0, width: int = 1
) -> Iterator[Line]:
    """Yield each row's line number and cells."""
    while start < len(lines):
        line = lines[start]
        cells, taken = (
            _quoted(lines, start, separator, width) if '"' in line else (line.split(separator), 1)
        )
        yield start + 1, cells
        start += taken


def spreadsheet_sheets(content: bytes, name: str) -> list[list[Line]]:
    """Return the rows of every sheet that has any."""

    def text(value: object) -> str:
        return str(int(value) if isinstance(value, float) and value.is_integer() else value)

    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(content))
        sheets = [
            book.get_sheet_by_name(each, load_merged_cells=False) for each in book.sheet_names
        ]
    except CalamineError as error:
        raise InputError(f"{name} is a damaged spreadsheet: {error}", "not_text") from error
    return [
        [
            (number, [text(value) for value in row])
            for number, row in enumerate(sheet.iter_rows(), 1)
        ]
        for sheet in sheets
        if sheet.height
    ]


def _bare(heading: str) -> str:
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", heading.casefold())))


def _positions(cells: Sequence[str], headings: Headings) -> dict[str, int]:
    found = [_bare(cell) for cell in cells]
    return {
        column: found.index(matches[0])
        for column, names in headings.items()
        if (matches := [bare for name in names if (bare := _bare(name)) in found])
    }


def unused_columns(rows: Sequence[Row], headings: Headings) -> list[str]:
    unused: dict[str, None] = {}
    for header in dict.fromkeys(tuple(row.header) for row in rows):
        used = _positions(header, headings).values()
        unused |= {cell: None for at, cell in enumerate(header) if at not in used and cell.strip()}
    return list(unused)


def _rows(header: list[str], body: Iterable[Line], headings: Headings) -> Iterator[Row]:
    positions = _positions(header, headings)
    for number, cells in body:
        if cells == header or not any(map(str.strip, cells)):
            continue
        filled = cells + [""] * (len(header) - len(cells))
        named = {column: filled[at].strip() for column, at in positions.items()}
        overflows = any(map(str.strip, cells[len(header) :]))
        yield Row(
            number, named, "it has more cells than the header" if overflows else "", header, cells
        )


def _past_title(headers: Iterator[tuple[int, list[str]]]) -> tuple[int, list[str]] | None:
    """A title such as "Sentences" passes for a header, unless a fuller one comes soon after."""
    first = next(headers, None)
    if first and sum(map(bool, map(str.strip, first[1]))) == 1:
        second = next(headers, None)
        if second and second[0] - first[0] <= _TITLE_LINES and any(map(str.strip, second[1][1:])):
            return second
    return first


def parse_table(
    content: bytes, name: str, headings: Headings, required: Sequence[str]
) -> Iterator[Row]:
    """Return the rows below the first line that names every required column."""

    def is_header(cells: Sequence[str]) -> bool:
        return _positions(cells, headings).keys() >= set(required)

    if Path(name).suffix.lower() in SPREADSHEET_ENDINGS:
        found = []
        for sheet in spreadsheet_sheets(content, name):
            above = ((at, cells) for at, (_, cells) in enumerate(sheet) if is_header(cells))
            if header := _past_title(above):
                found.append(_rows(header[1], sheet[header[0] + 1 :], headings))
        if found:
            return (row for rows in found for row in rows)
        raise NoHeaderError(name, required)

    lines = text_lines(content, name)
    # With one column there is no separator to see, and only a CSV file would quote its commas.
    separators = ",\t;|" if Path(name).suffix.lower() == ".csv" else _SEPARATORS
    headers, separator_at = {}, {}
    for at in islice(range(len(lines)), _LINES_ABOVE_HEADER):
        splits = {each: next(split_lines(lines, each, at))[1] for each in separators}
        if fitting := [each for each, cells in splits.items() if is_header(cells)]:
            separator_at[at] = max(fitting, key=lambda each: len(splits[each]))
            headers[at] = splits[separator_at[at]]
    if (header := _past_title(iter(headers.items()))) is None:
        raise NoHeaderError(name, required)
    at, cells = header
    return _rows(cells, split_lines(lines, separator_at[at], at + 1, len(cells)), headings)


def read_file(path: Path, largest: int = LARGEST_FILE) -> bytes:
    with path.open("rb") as file:
        if path.stat().st_size > largest:
            raise InputError(f"{path} is larger than {largest // 1024**2} MB", "too_large")
        return file.read()


def read_table(path: Path, headings: Headings, required: Sequence[str]) -> Iterator[Row]:
    """Yield a table's rows, and stop at one that is malformed."""
    for row in parse_table(read_file(path), str(path), headings, required):
        if row.problem:
            raise InputError(f"{path}, line {row.line}: {row.problem}")
        yield row


def _cell(value: object) -> str:
    if not isinstance(value, str):
        return "" if value is None else str(value)
    text = value if value.isprintable() else re.sub(r"\s", " ", value)
    # After a space, a quote opens no quoted field and `=` starts no formula. Readers trim it.
    return f" {text}" if text.startswith(('"', "=", "+", "-", "@")) else text


def row_text(cells: Iterable[object]) -> str:
    """Return one tab-separated line that parses alike with quoting on or off."""
    return "\t".join(map(_cell, cells)) + "\n"


def write_row(file: IO[str], cells: Iterable[object]) -> None:
    file.write(row_text(cells))
