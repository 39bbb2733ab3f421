import io
import re

import openpyxl
import pytest

from campaigns import enrolment, rosters
from community.access import Actor
from community.models import Account
from community.refusals import RefusedError
from tests import factories as make

pytestmark = pytest.mark.django_db
CLEAN = "name,phone,skills\nÑusta Runa Runa,951000001,read\nT'ika Rimaq,951000002,listen write\n"


def spreadsheet(*rows):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    book.save(file := io.BytesIO())
    return file.getvalue()


VARIANTS = {
    "clean.csv": CLEAN.encode(),
    "windows.csv": (
        "Participantes;;;\r\n\r\nNº;NOMBRES Y APELLIDOS;Celular;Tareas\r\n"
        "1; Ñusta  Runa Runa ;951000001;Lectura\r\n;;;\r\n"
        "2;T´ika Rimaq;951000002;Escuchar, transcribir\r\n3;;;\r\n;Total: 2;;\r\n"
    ).encode("cp1252"),
    "parts.xlsx": spreadsheet(
        ["Voluntarios"],
        ["Apellido paterno", "Apellido materno", "Nombres", "Teléfono", "Habilidades"],
        ["Runa", "Runa", "Ñusta", 951000001, "leer"],
        ["Rimaq", None, "T’ika", 951000002, "uyariy / qillqay"],
    ),
    "unicode.txt": CLEAN.replace(",", "\t").encode("utf-16"),
}


@pytest.mark.parametrize("name", VARIANTS)
def test_a_roster_as_people_save_it_gives_the_same_people(name):
    batch = rosters.read(make.campaign(), VARIANTS[name], name)
    assert [(each.name, each.contact, each.skills) for each in batch.people] == [
        ("Ñusta Runa Runa", "951000001", ["reading"]),
        ("T'ika Rimaq", "951000002", ["listening", "writing"]),
    ]
    assert batch.preview.problems == batch.preview.duplicates == []


def test_a_plain_list_loses_its_title_and_numbers_and_an_unused_column_is_named():
    batch = rosters.read(campaign := make.campaign(), b"Lista 2027\n\n1. Huk\n2) Iskay", "a.txt")
    assert [each.name for each in batch.people] == ["Huk", "Iskay"]
    batch = rosters.read(campaign, b"Nombre,Sus apellidos\nHuk,Runa", "a.csv")
    assert batch.preview.unused_columns == ["Sus apellidos"]


def test_columns_with_no_header_are_not_guessed():
    with pytest.raises(RefusedError, match="Line 2 has several columns"):
        rosters.read(make.campaign(), b"Lista\nRuna,951000001\n", "a.csv")


def test_the_preview_names_repeats_and_problems_and_stores_nobody_until_confirmed(client_of):
    campaign, client = make.campaign(), client_of(make.coordinator())
    make.participant(campaign, name="José Rimaq")
    known = make.actor(username="riqsisqa")
    lines = ["name\tphone\tuser\tskills", "RIMAQ, Jose", "Runa\t951000001", "runa\t+51 951 000 001"]
    lines += [
        "Runa\t951000002",
        "\t951000003",
        "Huk\t\tpipas",
        "Iskay\t\t\tcook",
        "Kimsa\t\tRiqsisqa",
    ]
    url = f"/manage/campaigns/{campaign.pk}/roster/"
    page = client.post(url, {"text": "\n".join(lines)}, format="multipart").text
    for note in ("here already", "repeats line 3", "has no name", "name “pipas”", "“cook” names"):
        assert note in page
    assert (campaign.participants.count(), Account.objects.count()) == (1, 3)

    load = re.search(r'action="(\S+/load/\d+/)"', page)[1]
    assert [client.post(load).status_code for _ in range(2)] == [302, 409]
    added = campaign.participants.filter(state="registered").order_by("pk")
    assert [each.account.username for each in added] == ["runa", "runa2", known.account.username]
    assert "Add " not in client.post(url, {"text": "\n".join(lines)}, format="multipart").text


def test_confirming_gives_no_role_and_cards_go_only_to_those_with_no_way_in(client_of):
    campaign, chief = make.campaign(), make.coordinator()
    rosters.load(chief, campaign, CLEAN.encode(), "a.csv")
    make.participant(campaign, make.actor(password="x"), skills=["reading"], state="registered")
    ids = list(campaign.participants.order_by("pk").values_list("pk", flat=True))

    def act(action):
        form = {"chosen": ids, "action": action}
        url = f"/manage/campaigns/{campaign.pk}/people/act/"
        return client_of(chief).post(url, form, format="multipart")

    def validators():
        people = campaign.participants.all()
        return [e.name for e in people if Actor.of(e.account, chief.language).is_validator]

    act("role"), act("confirm")
    assert (validators(), list(enrolment.lacking_role(campaign))) == ([], [ids[1]])
    act("role")
    assert validators() == ["T'ika Rimaq"]
    assert act("cards").text.count("/card/") == 2
    assert act("cards").status_code == 409
