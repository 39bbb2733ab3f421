"""Sentences or questions from a plain list, a table or a spreadsheet."""

import re
from collections.abc import Iterator
from pathlib import Path

from speech import tables
from speech.errors import InputError

HEADINGS: tables.Headings = {
    "text": [
        *("sentence", "question", "prompt", "text", "sentences", "questions", "prompts"),
        *("oración", "frase", "pregunta", "texto", "oraciones", "frases", "preguntas"),
    ],
    "domain": ["domain", "sentence_domain", "topic", "dominio", "tema"],
    "source": ["source", "fuente"],
}
_LIST_MARK = re.compile(r"^\s*(?:\d{1,5}(?:\.-|[.)\t])|[-*•\u2013])\s*(?=\D)")


def _single_column(content: bytes, name: str) -> Iterator[tables.Line]:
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


def read_prompts(content: bytes, name: str) -> list[tables.Row]:
    """Return rows of `text`, and of `domain` and `source` where a header names them."""
    try:
        return list(tables.parse_table(content, name, HEADINGS, ["text"]))
    except tables.NoHeaderError:
        pass
    rows = []
    for number, cells in _single_column(content, name):
        filled = [cell for cell in cells if cell.strip()]
        if len(filled) > 1:
            raise InputError(
                f"{name}, line {number}: there are several columns and no header."
                " Add a first row that says `sentence` or `question` above the right one.",
                "no_header",
                line=number,
            )
        rows += [tables.Row(number, {"text": text}) for text in filled]
    return rows
