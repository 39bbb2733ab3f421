from collections import defaultdict

import pytest

from community.access import Actor
from community.models import Role
from community.site import site_language
from recordings import prompt_editing
from recordings.models import Prompt
from recordings.prompt_import import import_prompts
from releases.building import build_release
from tests import factories as make
from tests import sounds
from tests.asr_worker.test_long_recordings import accepted
from tests.releases.archives import built, members, rows
from tests.speech.test_alignment import invented
from validation import proposals
from validation.models import Proposal
from validation.voting import cast_vote

pytestmark = pytest.mark.django_db
SPANISH = {"HTTP_HOST": "es.localhost"}


def in_spanish(who=None, role=Role.VALIDATOR):
    account, spanish = (who or make.actor()).account, site_language("es")
    spanish.memberships.update_or_create(account=account, defaults={"role": role})
    type(spanish).objects.update(waiting_days=0)
    return Actor.of(account, site_language("es"))


def load(code, keyed):
    table = "".join(f"{key}\t{text}\n" for key, text in [("Clave", "Oración"), *keyed])
    import_prompts(site_language(code), table.encode(), "a.tsv", "sentence")
    return [Prompt.objects.get(text=text) for _, text in keyed]


def in_spanish_too(who, prompt, listeners):
    segment = make.recording(in_spanish(who), prompt).segments.get()
    for each in listeners:
        cast_vote(each, segment.pk, True)


def pairs(release):
    return rows(release.files.get(name="pairs.tsv").file.read())


def test_a_quechua_and_spanish_parallel_release_opens_with_no_key_in_two_splits():
    listeners = [in_spanish(), in_spanish()]
    quechua = load("qxp", [(f"Mark 1.{n:02}", text) for n, text in enumerate(invented(36), 1)])
    spanish = load("es", [(f"mark 1:{n}", text) for n, text in enumerate(invented(36, 1), 1)])
    assert [each.split for each in quechua] == [each.split for each in spanish]
    by_split = sorted(zip(quechua, spanish, strict=True), key=lambda both: both[0].split)
    Prompt.objects.update(split="")
    for number in range(18):
        who = make.actor()
        for own, other in by_split[2 * number : 2 * number + 2]:
            make.publishable(make.recording(who, own))
            in_spanish_too(who, other, listeners)
    accepted(make.coordinator(), ["Huk p'unchawsi atuq purisqa."], work="MARK")

    build_release(site_language("es"))
    releases = {"qxp": built(), "es": build_release(site_language("es"))[0]}
    files = {code: members(each, "sentence") for code, each in releases.items()}
    tables = {
        (code, split): {e["path"]: e["sentence"] for e in rows(files[code][f"{split}.tsv"])}
        for code in files
        for split in ("train", "dev", "test")
    }
    splits, table = defaultdict(set), pairs(releases["qxp"]) + pairs(releases["es"])
    for row in table:
        splits[row["key"]].add(row["split"])
        for side in ("", "other_"):
            if path := row[f"{side}path"]:
                code = row[f"{side}language"]
                assert tables[code, row["split"]][path] == row[f"{side}sentence"]
                assert len(sounds.decoded(files[code][f"clips/{path}"])) > 8000
    assert {len(each) for each in splits.values()} == {1}
    assert {row["split"] for row in table if row["other_path"]} == {"train", "dev", "test"}
    assert {"mark 1:1", "mark 1:36"} <= splits.keys()


def test_a_volunteer_writes_one_translation_and_says_another(client_of):
    sentence = make.prompt("Allin p'unchaw.")
    make.publishable(make.recording(of=sentence))
    person, listener = in_spanish(role=Role.VOLUNTEER), in_spanish()
    client, path = client_of(person), f"/translate/{sentence.pk}/"
    assert "Allin p&#x27;unchaw." in client.get("/translate/", **SPANISH).text
    client.post(path, {"text": "Buenos dias.", "is_given": "on"}, "multipart", **SPANISH)
    assert "No sentence of another" in client.get("/translate/", **SPANISH).text
    assert not built().files.filter(name="pairs.tsv")
    proposals.decide(listener, Proposal.objects.get().pk, "Buenos dias.")
    chief = in_spanish(role=Role.COORDINATOR)
    prompt_editing.correct(chief, Prompt.objects.get(text="Buenos dias.").pk, "Buenos días.", "")

    question = client.get(f"{path}say/", **SPANISH).context["only"]["id"]
    in_spanish_too(person, Prompt.objects.get(pk=question), [listener])
    (said,) = pairs(build_release(site_language("es"))[0])
    assert said["other_sentence"] == sentence.text
    found = [(row["other_sentence"], row["other_path"]) for row in pairs(built())]
    assert found == [("Buenos días.", ""), ("", said["path"])]


def test_the_text_of_a_recording_that_is_not_cc0_is_no_partner():
    accepted(
        make.coordinator(), ["Pakasqa rimaymi kay."], work="Mark", licence="All rights reserved"
    )
    (sentence,) = load("es", [("Mark 1:1", "Esto es secreto.")])
    in_spanish_too(None, sentence, [in_spanish(), in_spanish()])
    release, _ = build_release(site_language("es"))
    assert not any(b"Pakasqa" in each.file.read() for each in release.files.all())
    assert release.statistics["pairs"] == []
