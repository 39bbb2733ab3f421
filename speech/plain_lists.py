"""A list with one thing on each line and no header, from a text file or a spreadsheet."""

import re
from collections.abc import Iterator
from pathlib import Path

from speech import tables
from speech.errors import InputError

_LIST_MARK = re.compile(r"^\s*(?:\d{1,5}(?:\.-|[.)\t])|[-*•\u2013])\s*(?=\D)")


def _lines(content: bytes, name: str) -> Iterator[tables.Line]:
    ending = Path(name).suffix.lower()
    if ending in tables.SPREADSHEET_ENDINGS:
        for sheet in tables.spreadsheet_sheets(content, name):
            yield from sheet
    elif ending == ".csv":
        lines = tables.text_lines(content, name)
        by_semicolon = all(";" in line for line in lines if line.strip())
        yield from tables.split_lines(lines, ";" if by_semicolon else ",")
    else:
        lines = [_LIST_MARK.sub("", line) for line in tables.text_lines(content, name)]
        yield from ((number, line.split("\t")) for number, line in enumerate(lines, 1))


def one_column(content: bytes, name: str, column: str) -> list[tables.Row]:
    rows = []
    for number, cells in _lines(content, name):
        filled = [cell for cell in cells if cell.strip()]
        if len(filled) > 1:
            message = f"{name}, line {number}: there are several columns and no header"
            raise InputError(message, "no_header", line=number)
        rows += [tables.Row(number, {column: text}) for text in filled]
    return rows
