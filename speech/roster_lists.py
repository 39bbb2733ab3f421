"""People from a plain list of names, a table or a spreadsheet."""

import re
from dataclasses import dataclass

from speech import tables
from speech.plain_lists import one_column
from speech.spelling import folded, tidy

HEADINGS: tables.Headings = {
    "name": [
        *("full name", "nombre completo", "nombres completos", "nombres y apellidos"),
        *("apellidos y nombres", "nombre y apellido", "nombre y apellidos", "apellido y nombre"),
        *("name", "names", "first name", "given name", "nombre", "nombres", "suti"),
        *("participant", "participante", "participantes", "volunteer", "voluntario", "voluntarios"),
    ],
    "surname": ["surname", "surnames", "last name", "family name", "apellidos", "apellido"],
    "first_surname": ["apellido paterno", "primer apellido", "ap. paterno", "paterno"],
    "second_surname": ["apellido materno", "segundo apellido", "ap. materno", "materno"],
    "phone": [
        *("phone", "phone number", "mobile", "whatsapp", "contact", "contacto", "cel", "tel"),
        *("celular", "teléfono", "número de celular", "número de teléfono", "nº celular"),
    ],
    "email": [
        *("e-mail", "e-mail address", "correo"),
        *("correo electrónico", "dirección de correo electrónico"),
    ],
    "user": ["user", "username", "usuario", "nombre de usuario"],
    "skills": [
        *("skills", "skill", "tasks", "habilidades", "habilidad"),
        *("tareas", "tarea", "actividades", "actividad"),
    ],
}
# Titles and totals.
_NO_NAME = re.compile(
    r"((sub ?)?total(es)?|list|lista|listado|roster|padron|relacion|nomina|inscritos|nombres?)\b"
)


@dataclass(frozen=True)
class Entry:
    row: tables.Row
    name: str
    contact: str
    user: str
    skills: str


def _entry(row: tables.Row) -> Entry:
    name = tidy(row["name"])
    for part in (tidy(row[each]) for each in ("surname", "first_surname", "second_surname")):
        # A table may have the whole name as well as its parts. One surname may come twice.
        if name and f" {folded(part)} " not in f" {folded(row['name'])} ":
            name = f"{name} {part}".strip()
    contact = " · ".join(filter(None, (tidy(row[each]) for each in ("phone", "email"))))
    return Entry(row, name, contact, tidy(row["user"]), tidy(row["skills"]))


def read_roster(content: bytes, name: str) -> list[Entry]:
    try:
        rows = list(tables.parse_table(content, name, HEADINGS, ["name"]))
    except tables.NoHeaderError:
        rows = one_column(content, name, "name")
    filled = (row for row in rows if any(row.cells.values()))
    return [_entry(row) for row in filled if not _NO_NAME.match(folded(row["name"]))]
