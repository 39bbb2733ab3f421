import re
from collections import Counter

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from community.site import site_language
from recordings import prompt_editing
from recordings.models import Kind, Prompt
from recordings.prompt_import import import_prompts
from tests import factories as make
from tests.data import shared
from validation import reports

pytestmark = pytest.mark.django_db


def offered(client_of, who, **query):
    query = {"kind": "sentence", "speaker": make.speaker(who).uuid} | query
    return [each["id"] for each in client_of(who).get("/api/prompts/next/", query).json()]


@pytest.mark.unmigrated
def test_the_campaigns_prompts_load_once_into_a_new_data_folder(site):
    def load():
        sentences = site.run("import_prompts", shared("qxp-prompts/sentences.txt"))
        questions = site.run(
            "import_prompts", shared("qxp-prompts/questions.txt"), "--kind", "question"
        )
        return [re.findall(r"\d+", each.stdout) for each in (sentences, questions)]

    assert load() == [["2060", "4"], ["150", "0"]]
    assert load() == [["0", "2064"], ["0", "150"]]
    assert site.status()["prompts"] == 2210


def test_the_page_loads_good_lines_and_names_the_faulty_ones(client_of):
    file = SimpleUploadedFile(
        "a.txt", f"¿Ñañayki t’antata <b>munanchu</b>?\n...\n{'a' * 501}".encode()
    )
    form = {"kind": "question", "file": file, "source": "Ayllu"}
    client = client_of(make.coordinator())
    page = client.post("/manage/prompts/", form, format="multipart").text
    assert not Prompt.objects.exists()
    client.post(re.search(r'action="(\S+/load/\d+/)"', page)[1])
    stored = Prompt.objects.get()
    assert (stored.text, stored.source) == ("¿Ñañayki t'antata <b>munanchu</b>?", "Ayllu")
    assert re.search("Line 2<.*It has no words", page)
    assert re.search("Line 3<.*It is longer than 500 characters", page)
    assert "&lt;b&gt;munanchu" in page


def test_a_correction_leaves_the_text_that_was_read_even_on_a_phone_with_no_signal(client_of):
    chief, reader, old = make.coordinator(), make.actor(), make.prompt("Huq wasi.", split="test")
    before = make.recording(of=old)
    reports.report_prompt(reader, old, make.speaker(reader), "grammar-or-spelling")
    new = prompt_editing.correct(chief, old.pk, "Huk wasi.", "Wasi")
    old.refresh_from_db()
    assert [each.prompt_text for each in (before, make.recording(of=old))] == ["Huq wasi."] * 2
    assert (offered(client_of, reader), new.split) == ([new.pk], "test")
    assert not reports.open_reports(chief.language)
    assert prompt_editing.correct(chief, new.pk, "¡Huk wasi!", "") == new
    again = import_prompts(chief.language, b"Huq wasi\nhuk wasi\nKimsa\nkimsa!", "a", "sentence")
    notes = ["It is here already, and retired.", "It is here already.", "It repeats line 3."]
    assert [each.note for each in again.duplicates] == notes
    prompt_editing.set_retired(chief, new.pk, True)
    assert new.pk not in offered(client_of, reader)


def test_the_least_recorded_come_first(client_of):
    twice, never, once = (make.prompt() for _ in range(3))
    make.prompt(kind=Kind.QUESTION)
    make.prompt(is_retired=True)
    for sentence in (twice, twice, once):
        make.recording(of=sentence)
    assert offered(client_of, make.actor()) == [never.pk, once.pk, twice.pk]
    assert offered(client_of, make.actor(), exclude=[never.pk], count=1) == [once.pk]


def test_sentences_are_reserved_on_loading_and_people_read_their_own_split_first(client_of):
    sentences = shared("qxp-prompts/sentences.txt").read_bytes()
    import_prompts(site_language(), sentences, "a.txt", Kind.SENTENCE)
    reserved = Counter(Prompt.objects.values_list("split", flat=True))
    assert 130 < reserved["dev"] < 200 > reserved["test"] > 130
    held_out = Prompt.objects.filter(split="test", text__contains="u").first()
    import_prompts(
        site_language(), held_out.text.replace("u", "o").encode(), "b.txt", Kind.SENTENCE
    )
    assert Prompt.objects.latest("pk").split == "test"

    plans = set()
    for person in [make.actor() for _ in range(8)]:
        served = Prompt.objects.filter(pk__in=offered(client_of, person, count=100))
        plans.add(plan := make.speaker(person).split)
        assert set(served.values_list("split", flat=True)) == {plan}
    assert plans == {"train", "dev", "test"}


def test_a_speaker_gets_a_prompt_again_only_after_a_rejected_take(client_of):
    person, sentence = make.actor(), make.prompt()
    take = make.recording(person, sentence)
    assert offered(client_of, person) == []
    make.votes(take, False, False)
    assert offered(client_of, person) == [sentence.pk]
    assert Prompt.objects.get().takes == 0
    make.votes(make.recording(person, sentence), True, True)
    assert offered(client_of, person) == []


def test_a_skipped_prompt_comes_last_and_a_reported_one_never(client_of):
    person = make.actor()
    skipped, reported, other = (make.prompt() for _ in range(3))
    body = {"speaker": make.speaker(person).uuid, "reason": "other"}
    client_of(person).post(f"/api/prompts/{skipped.pk}/skip/", body)
    client_of(person).post(f"/api/prompts/{reported.pk}/report/", body)
    assert offered(client_of, person) == [other.pk]
    make.recording(person, other)
    assert offered(client_of, person) == [skipped.pk]
    assert len(offered(client_of, make.actor())) == 3
