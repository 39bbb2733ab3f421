"""The lines to find: plain lines, numbered verses, subtitles or a table."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from speech import tables
from speech.errors import InputError
from speech.plain_lists import one_column
from speech.prompt_lists import HEADINGS
from speech.spelling import bare, folded, tidy
from speech.subtitle_files import timed_lines

LARGEST_TEXT, MOST_LETTERS, LONGEST_LINE = 16 * 1024**2, 1_000_000, 5000
_HEADINGS = {**HEADINGS, "speaker": ["speaker", "hablante", "voz"]}
_VERSE = re.compile(r"[\[(]?(?:(\d{1,3})[:.])?(\d{1,4})(?:\.-|[.):\]]|(?= ))\s*(\D.*|\d+ .*)")


@dataclass(frozen=True)
class Line:
    text: str
    key: str = ""
    speaker: str = ""


def _verses(texts: list[str]) -> Iterator[Line]:
    """A verse may run over several lines. Where numbers start again, so does a chapter."""
    chapter, before, verse = 1, 0, None
    for text in texts:
        match = _VERSE.fullmatch(text)
        if verse and not match and (text[0].islower() or verse.text[-1] in ",;:"):
            verse = replace(verse, text=f"{verse.text} {text}")
            continue
        yield from [verse] if verse else []
        verse = None
        if match:
            chapter = int(match[1] or chapter + (int(match[2]) <= before))
            verse = Line(match[3], f"{chapter}:{(before := int(match[2]))}")
        else:
            yield Line(text)
    yield from [verse] if verse else []


def _lines(content: bytes, name: str) -> list[Line]:
    is_sheet = Path(name).suffix.lower() in tables.SPREADSHEET_ENDINGS
    typed = [] if is_sheet else tables.text_lines(content, name)
    if cues := timed_lines(typed):
        return [Line(text) for _, _, text in cues]
    try:
        rows = list(tables.parse_table(content, name, _HEADINGS, ["text"]))
    except tables.NoHeaderError:
        if is_sheet or Path(name).suffix.lower() == ".csv":
            typed = [row["text"] for row in one_column(content, name, "text")]
        texts = [text for each in typed if (text := tidy(each))]
        is_numbered = 2 * sum(bool(_VERSE.fullmatch(each)) for each in texts) > len(texts)
        return list(_verses(texts) if is_numbered else map(Line, texts))
    if faulty := next((row for row in rows if row.problem), None):
        raise InputError(
            f"{name}, line {faulty.line}: {faulty.problem}", "ragged", line=faulty.line
        )
    return [Line(row["text"], tidy(row["key"]), tidy(row["speaker"])) for row in rows]


def _attributed(lines: list[Line], speakers: Sequence[str]) -> Iterator[Line]:
    """`Name:` before a line says who speaks from there on."""
    known, speaker = {folded(each): each for each in speakers}, ""
    for line in lines:
        label, colon, rest = line.text.partition(":")
        if colon and folded(label) in known:
            speaker, line = known[folded(label)], replace(line, text=rest.strip())
        yield replace(line, speaker=line.speaker or speaker)


def read_lines(content: bytes, name: str, speakers: Sequence[str] = ()) -> list[Line]:
    lines = [replace(each, text=tidy(each.text)) for each in _lines(content, name)]
    lines = [each for each in _attributed(lines, speakers) if each.text]
    if not any(bare(each.text) for each in lines):
        raise InputError(f"there is no text in {name}", "empty")
    lengths = [len(each.text) for each in lines]
    if max(lengths) > LONGEST_LINE or sum(lengths) > MOST_LETTERS:
        limits = f"{LONGEST_LINE:,} characters in a line, and {MOST_LETTERS:,} in all"
        raise InputError(f"{name} is too long: a text may have {limits}", "too_large")
    return lines
