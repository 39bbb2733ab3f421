import html
import json
import re

import pyarrow.parquet as pq
import pytest

from community.models import SpellingRule
from community.site import site_language
from recordings.models import Kind
from recordings.prompt_import import import_prompts
from tests import factories as make
from tests.data import shared
from tests.releases.archives import built, members, rows
from validation import vocabulary
from validation.models import Transcript

pytestmark = pytest.mark.django_db
PAGE = "/manage/spelling/"
HUK = {"written": "Huq-", "becomes": " huk ", "scope": "start"}


@pytest.fixture
def add(client_of):
    client = client_of(make.coordinator())
    return lambda rule: client.post(PAGE, rule, format="multipart")


def test_a_preview_lists_the_words_that_would_change_and_saves_nothing(client_of):
    make.prompt("Huq alqu, huqta.")
    make.gold(make.answer().segments.get(), "huq wasi")
    make.silver(make.answer().segments.get(), "huqkuna")
    page = client_of(make.coordinator()).get(PAGE, HUK).text
    changes = re.findall(r"(\w+) → <b>(\w+)</b></span><span[^>]*>× (\d)", page)
    assert changes == [("huq", "huk", "2"), ("huqta", "hukta", "1")]
    assert not SpellingRule.objects.exists()


def test_variants_are_found_in_real_text_until_a_rule_settles_them(add):
    def groups():
        language = site_language()
        found = vocabulary.variants(vocabulary.words_of(language), language.convention())
        return [{word for word, _ in forms} for forms in found]

    content = shared("qxp-prompts/sentences.txt").read_bytes()
    import_prompts(site_language(), content, "a.txt", Kind.SENTENCE)
    make.prompt("Huk huq tanta t'anta thanta mamay ñañay")
    assert any(each >= {"huk", "huq"} for each in groups())
    assert not any(len(each & {"tanta", "t'anta", "thanta"}) > 1 for each in groups())
    assert not any(each >= {"mamay", "ñañay"} for each in groups())
    add(HUK)
    assert not any("huq" in each for each in groups())


def test_rules_reach_drafts_and_releases_and_leave_what_people_wrote(add, client_of):
    make.publishable(make.recording(of=make.prompt("¡Huq alqu!")))
    make.gold(make.publishable(make.answer()).segments.get(), "Huqta, huq.")
    make.silver(make.publishable(make.answer()).segments.get(), "huqkuna wasi")
    stored, first = list(Transcript.objects.values()), built()
    add(HUK)

    draft = client_of(make.validator()).post("/api/writing/next/").json()
    assert draft["text"] == "hukkuna wasi"
    release = built()
    assert release != first
    read, answers = members(release, "sentence"), members(release, "question")
    assert rows(read["validated.tsv"])[0]["sentence"] == "¡Huq alqu!"
    assert rows(answers["ss-corpus-qxp.tsv"])[0]["transcription"] == "Huqta, huq."
    normalised = [
        row["normalised"] for each in (read, answers) for row in rows(each["normalised.tsv"])
    ]
    assert normalised == ["huk alqu", "hukta huk"]
    (silver,) = rows(answers["silver-segments.tsv"])
    assert silver["machine_text"] == "hukkuna wasi"
    assert json.loads(silver["machine_words"])[0]["text"] == "hukkuna"
    with release.files.get(name__startswith="read-").file.open() as shard:
        assert pq.read_table(shard)["normalised"].to_pylist() == ["huk alqu"]
    assert list(Transcript.objects.values()) == stored


def test_removing_a_rule_undoes_it(add, client_of):
    make.silver(make.publishable(make.answer()).segments.get(), "huq")
    add(HUK)
    client = client_of(make.coordinator())
    client.post(f"{PAGE}{SpellingRule.objects.get().pk}/remove/")
    assert client.post("/api/writing/next/").json()["text"] == "huq"


def test_a_sentence_that_differs_only_by_a_rule_is_no_new_prompt(add):
    make.prompt("Huq wasi.")
    add(HUK)
    content = b"Huk wasi\nhuq alqu\nHuk alqu!"
    outcome = import_prompts(site_language(), content, "a.txt", Kind.SENTENCE)
    assert (len(outcome.new), len(outcome.duplicates)) == (1, 2)


@pytest.mark.parametrize(
    ("rule", "cause"),
    [
        ({"written": "huk", "becomes": "huq"}, "and then"),
        ({"written": "wasi", "becomes": "wasiy"}, "“wasiy” and then “wasiyy”"),
        ({"written": "<b>", "becomes": "a b"}, "only letters"),
        ({"written": "a" * 61, "becomes": ""}, "at most 60"),
    ],
)
def test_a_rule_that_cannot_work_is_refused_with_its_cause(add, rule, cause):
    add(HUK)
    assert cause in html.unescape(add(HUK | rule).text)
    assert SpellingRule.objects.count() == 1


def test_only_a_coordinator_changes_the_spelling(add, client_of):
    add(HUK)
    client = client_of(make.validator())
    assert client.post(PAGE, HUK | {"written": "juk"}, format="multipart").status_code == 403
    assert client.post(f"{PAGE}{SpellingRule.objects.get().pk}/remove/").status_code == 403
    assert SpellingRule.objects.count() == 1
