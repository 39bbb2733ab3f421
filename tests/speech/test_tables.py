import csv
import io

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from speech import tables
from speech.errors import InputError
from speech.prompt_lists import read_prompts

TEXTS = ["Ñañay, hamuy.", "¿Mayqin t'anta?"]
CLEAN = 'sentence,domain\n"Ñañay, hamuy.",general\n¿Mayqin t\'anta?,general\n'


def texts(content, name):
    return [row["text"].strip() for row in read_prompts(content, name)]


def workbook(*rows):
    book, file = openpyxl.Workbook(), io.BytesIO()
    for row in rows:
        book.active.append(row)
    book.save(file)
    return file.getvalue()


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.txt", "\n".join(TEXTS).encode()),
        ("a.txt", "\r\n\r\n".join(TEXTS).encode("utf-8-sig")),
        ("a.txt", "\r".join(TEXTS).encode("utf-16")),
        ("a.txt", "\n".join(TEXTS).encode("cp1252")),
        ("a.txt", f"1. {TEXTS[0]}\n2) {TEXTS[1]}".encode()),
        ("a.txt", f"Oraciones\n{TEXTS[0]}\n{TEXTS[1]}".encode()),
        ("a.csv", CLEAN.encode()),
        ("A.CSV", f"Campaña 2027,\n,\n{CLEAN},\n".encode()),
        ("a.csv", f"N;ORACIÓN ;Tema\n1;{TEXTS[0]};x\n2;{TEXTS[1]};x".encode("cp1252")),
        ("a.csv", f'"{TEXTS[0]}"\n{TEXTS[1]}'.encode()),
        ("a.tsv", f"id\tSentence\n1\t{TEXTS[0]}\n2\t{TEXTS[1]}".encode()),
        ("a.xlsx", workbook(["Campaña"], [], ["n", "Oración"], [1, TEXTS[0]], [], [2, TEXTS[1]])),
        ("a.xlsx", workbook([TEXTS[0]], [TEXTS[1]])),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_files_as_people_save_them_read_alike(name, content):
    assert texts(content, name) == TEXTS


def test_columns_with_no_header_are_not_guessed_at():
    with pytest.raises(InputError, match="line 1: there are several columns and no header"):
        texts(b"Wasi,casa\nAllqu,perro\n", "a.csv")


def test_a_stray_comma_is_a_problem_and_not_half_a_sentence():
    (row,) = read_prompts("sentence\nÑañay, hamuy.\n".encode(), "a.csv")
    assert row.problem


@pytest.mark.parametrize("name", ["a.txt", "a.xlsx"])
def test_a_binary_file_is_refused(name):
    with pytest.raises(InputError):
        texts(b"PK\x03\x04\x00\x00\x81\x8d" * 50, name)


def sentences(text):
    headings = {"path": ["path"], "sentence": ["sentence"]}
    rows = tables.parse_table(text.encode(), "a.tsv", headings, ["path"])
    return [row["sentence"] for row in rows]


def test_an_unmatched_quote_merges_no_rows():
    table = 'path\tsentence\na\t"Hamuy\nb\tnispa\nc\tnin"\nd\t"Ari" nin\n'
    assert sentences(table) == ['"Hamuy', "nispa", 'nin"', '"Ari" nin']


def test_a_spreadsheets_quoting_is_undone():
    table = 'path\tsentence\na\t"pay ""ari"" nin"\nb\t"huk\niskay"\n'
    assert sentences(table) == ['pay "ari" nin', "huk\niskay"]


@given(st.lists(st.text("añ\"' =+-@,;\t\n", min_size=1), min_size=1, max_size=5))
def test_written_tables_parse_alike_with_quoting_on_or_off_and_hold_no_formula(cells):
    file = io.StringIO()
    for row in [["path", "sentence"], *(["a", cell] for cell in cells)]:
        tables.write_row(file, row)
    lines = file.getvalue().splitlines()
    plain = list(csv.reader(lines, delimiter="\t", quoting=csv.QUOTE_NONE))
    assert list(csv.reader(lines, delimiter="\t")) == plain
    assert not any(cell.startswith(tuple("=+-@")) for _, cell in plain)
    expected = [cell.replace("\t", " ").replace("\n", " ").strip() for cell in cells]
    assert sentences(file.getvalue()) == expected
