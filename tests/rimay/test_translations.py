import gettext
import re
import shutil
import subprocess
import sys

import polib
import pytest
from django.utils import translation

from community import wording
from tests import factories as make
from tests.data import ROOT, needs

# Where the words of a volunteer's screens are.
VOLUNTEERS = re.compile(
    r"templates/(base|home|error|404|500|account/|phone/|parts/|validation/(listen|write)\."
    r"|community/(card\.|consent|traits|speaker)|recordings/(record|me|leave|delete|what))"
    r"|community/(forms|account_forms|consent)|recordings/(intake|pieces|my_voice|playback)"
    r"|validation/(models|voting|verdicts|transcribing|proposal)|templates/validation/(propos|transl)"
    r"|validation/translation_views"
    r"|templates/campaigns/(public|join|my_progress|verify|parts/(steps|sample))"
    r"|campaigns/(volunteer_views|certificate_texts|enrolment)"
)


@pytest.fixture(scope="module")
def catalogues(tmp_path_factory):
    """The catalogues as they would be after collecting today's strings."""
    needs(shutil.which("xgettext"), "GNU gettext")
    copy = tmp_path_factory.mktemp("messages") / "copy"
    shutil.copytree(ROOT, copy, ignore=shutil.ignore_patterns(".*", "tests", "benchmarks", "docs"))
    command = [sys.executable, "manage.py", "makemessages", "-les", "-lqxp", "--no-obsolete"]
    subprocess.run([*command, "--settings", "rimay.settings"], cwd=copy, check=True)
    return {
        code: polib.pofile(str(copy / f"locale/{code}/LC_MESSAGES/django.po"))
        for code in ("es", "qxp")
    }


@pytest.mark.parametrize("code", ["es", "qxp"])
def test_spanish_is_complete_and_quechua_covers_the_volunteers_screens(catalogues, code):
    with (ROOT / f"locale/{code}/LC_MESSAGES/django.mo").open("rb") as file:
        compiled = gettext.GNUTranslations(file)
    for entry in catalogues[code]:
        if code == "es" or any(VOLUNTEERS.search(path) for path, _ in entry.occurrences):
            assert entry.translated(), entry.msgid
            assert compiled.gettext(entry.msgid_with_context) == (
                entry.msgstr or entry.msgstr_plural[0]
            )


@pytest.mark.django_db
def test_the_site_speaks_spanish_unless_asked_for_another_language(client):
    assert "Dale tu voz" in client.get("/").text
    assert "Dale tu voz" in client.get("/", headers={"Accept-Language": "fr"}).text
    for asked in ("qu", "qu-PE,es;q=0.8"):
        page = client.get("/", headers={"Accept-Language": asked}).text
        assert '<html lang="qxp">' in page
        assert 'href="/wording/"' in page
    client.post("/language/", {"language": "en"})
    assert "Give your voice" in client.get("/").text


def test_a_gap_in_quechua_falls_back_to_spanish():
    with translation.override("qxp"):
        assert [translation.gettext(each) for each in ("Stop", "Rules")] == ["Sayay", "Reglas"]


def correct(client, original, text):
    return client.post("/wording/", {"original": original, "text": text}, format="multipart")


def test_a_speakers_correction_applies_once_a_coordinator_approves_it(client_of):
    def home():
        return client_of().get("/", headers={"Accept-Language": "qu"}).text

    chief = client_of(make.coordinator())
    correct(client_of(make.actor()), "Give my voice", "Kunkayta haywasaq’")
    assert "haywasaq" not in home()
    assert "haywasaq" in chief.get("/wording/").text
    correct(chief, "Give my voice", "Kunkayta haywasaq'")
    assert "Kunkayta haywasaq'" in home()
    assert "Kunkayta haywasaq'" in chief.get("/wording/qxp.po").text
    wording.Wording.objects.all().delete()
    assert "haywasaq" not in home()


@pytest.mark.parametrize(
    ("original", "text"),
    [
        ("Stop", "<script>Sayay</script>"),
        ("Stop", 'Sayay" onclick="x'),
        ("Stop", " "),
        ("%(part)s of %(whole)s", "%(part)s"),
        ("%(part)s of %(whole)s", "%(part)s %(whole)s 100%"),
    ],
)
def test_a_correction_cannot_add_markup_or_break_a_page(client_of, original, text):
    assert correct(client_of(make.coordinator()), original, text).status_code == 400
