import hashlib
import time
from datetime import UTC, datetime, timedelta

import pytest
from django.core.management import call_command
from django.utils import timezone

from community.models import Consent, Language
from community.site import site_language
from jobs import queue
from releases import publishing, schedule
from releases.building import NIGHTLIES_KEPT, build_release
from releases.models import Release
from speech.errors import InputError
from tests import factories as make
from tests.releases.archives import built, members, rows
from validation import reports, transcribing
from validation.models import Report

pytestmark = pytest.mark.django_db


def test_only_what_may_be_published_is_and_the_page_says_why_the_rest_waits(client_of):
    ready, reported, unconsented, rejected, undecided = (make.recording() for _ in range(5))
    for recording in (ready, reported, unconsented):
        make.publishable(recording)
    reports.report_recording(make.validator(), reported.uuid, "private")
    Consent.objects.filter(speaker=unconsented.speaker).delete()
    make.votes(rejected, False, False)
    make.votes(undecided, True)
    make.votes(make.recording(), True, True)

    release = built()
    files = members(release, "sentence")
    (row,) = rows(files["validated.tsv"])
    assert [name for name in files if name.startswith("clips/")] == [f"clips/{row['path']}"]
    assert files[f"clips/{row['path']}"] == ready.mp3.read()
    assert rows(files["invalidated.tsv"]) == rows(files["other.tsv"]) == []
    make.publishable(make.recording())
    waiting = client_of().get("/downloads/").context["waiting"]
    assert waiting == {"listening": 1, "reported": 1, "period": 1, "tonight": 1}


def test_the_tables_are_common_voices():
    make.publishable(make.recording())
    make.publishable(make.answer())
    release = built()
    files = members(release, "sentence") | members(release, "question")
    headers = {
        name: " ".join(file.decode().split("\n")[0].split("\t"))
        for name, file in files.items()
        if ".tsv" in name
    }
    for name in ("validated", "invalidated", "other", "train", "dev", "test"):
        assert headers[f"{name}.tsv"] == (
            "client_id path sentence_id sentence sentence_domain up_votes down_votes age gender"
            " accents variant locale segment"
        )
    assert headers["clip_durations.tsv"] == "clip duration[ms]"
    assert headers["reported.tsv"] == "sentence sentence_id locale reason"
    assert headers["validated_sentences.tsv"].endswith("sentence_domain source is_used clips_count")
    assert headers["ss-corpus-qxp.tsv"] == (
        "client_id audio_id audio_file duration_ms prompt_id prompt transcription votes age gender"
        " accents variant language prompt_upvotes prompt_reports is_edited split char_per_sec"
        " quality_tags"
    )
    for name in headers:
        assert len({line.count(b"\t") for line in files[name].splitlines()}) == 1


def test_silver_and_unreviewed_text_never_pass_for_gold():
    whole, partial = make.publishable(make.answer()), make.publishable(make.answer(seconds=40))
    make.gold(whole.segments.get(), "quri", edited="quri kaq")
    first, second = partial.segments.all()[:2]
    make.gold(first, "kuskan")
    make.silver(second, "qullqi")
    transcribing.propose(make.validator(), second.pk, "manaraq")

    files = members(built(), "question")
    answers = [(row["transcription"], row["is_edited"]) for row in rows(files["ss-corpus-qxp.tsv"])]
    assert answers == [("quri kaq", "1"), ("", "0")]
    assert [row["transcription"] for row in rows(files["segments.tsv"])][:3] == [
        "quri kaq",
        "kuskan",
        "",
    ]
    assert [name for name, file in files.items() if b"qullqi" in file] == ["silver-segments.tsv"]
    assert not {"sentence", "transcription"} & rows(files["silver-segments.tsv"])[0].keys()
    assert not any(b"manaraq" in file for file in files.values())


def test_nothing_in_a_release_leads_to_a_person():
    person = make.actor(username="secretname", email="secretmail@example.org")
    voice = make.speaker(
        person, in_care=True, name="secretward", place="secretplace", age="nineties"
    )
    recordings = [make.recording(person, voice=voice), make.answer(person, voice=voice)]
    for recording in recordings:
        make.publishable(recording)
    release = built()
    private = ["secret", "nineties", voice.uuid, *(each.uuid for each in recordings)]
    for kind in ("sentence", "question"):
        content = b"".join(name.encode() + file for name, file in members(release, kind).items())
        assert not [each for each in private if str(each).encode() in content]


@pytest.mark.parametrize(("speakers", "shown"), [(4, ("", "")), (5, ("sixties", "Nuñoa"))])
def test_age_and_place_are_shown_only_for_five_or_more(speakers, shown):
    for place in ["Nuñoa", "nuñoa", "NUÑOA", "Nuñoa.", "Nuñoa"][:speakers]:
        person = make.actor()
        make.speaker(person, age="sixties", place=place)
        make.publishable(make.recording(person))
    table = rows(members(built(), "sentence")["validated.tsv"])
    assert {(row["age"], row["accents"]) for row in table} == {shown}


def test_a_lowered_quorum_is_stated():
    make.publishable(make.recording())
    assert b"lowered the quorum" not in members(built(), "sentence")["README.md"]
    Language.objects.update(quorum=1)
    assert b"lowered the quorum" in members(built(), "sentence")["README.md"]


def test_the_command_copies_files_whose_checksums_hold(tmp_path):
    make.publishable(make.recording())
    call_command("release", output=tmp_path / "out")
    sums = dict(
        line.split()[::-1] for line in (tmp_path / "out/SHA256SUMS").read_text().splitlines()
    )
    files = {path.name: path.read_bytes() for path in (tmp_path / "out").iterdir()}
    del files["SHA256SUMS"]
    assert sums == {name: hashlib.sha256(file).hexdigest() for name, file in files.items()}
    assert f"cv-corpus-1.0-{timezone.localdate() - timedelta(days=8)}-qxp.tar.gz" in sums


def test_no_change_builds_nothing_and_old_releases_expire(settings):
    assert build_release(site_language()) == (None, False)
    for _ in range(NIGHTLIES_KEPT + 1):
        make.publishable(make.recording())
        assert [build_release(site_language())[1] for _ in range(2)] == [True, False]
    assert publishing.served(site_language()).count() == NIGHTLIES_KEPT
    assert len(list(settings.MEDIA_ROOT.rglob("*cv-corpus*"))) == NIGHTLIES_KEPT


def test_a_build_that_fails_shows_nothing_and_leaves_nothing(settings):
    make.publishable(make.recording())
    make.publishable(make.answer()).mp3.delete(save=False)
    with pytest.raises(FileNotFoundError):
        built()
    assert not Release.objects.exists()
    assert not list(settings.MEDIA_ROOT.glob("releases/*"))


def test_the_same_data_gives_the_same_bytes_on_another_day(monkeypatch):
    make.publishable(make.recording())
    make.gold(make.publishable(make.answer()).segments.get(), "ari")
    first = {file.name: file.sha256 for file in built().files.all()}
    Release.objects.all().delete()
    later = time.time() + 3 * 86_400
    monkeypatch.setattr(time, "time", lambda: later)
    monkeypatch.setattr(timezone, "now", lambda: datetime.fromtimestamp(later, UTC))
    assert {file.name: file.sha256 for file in built().files.all()} == first


def test_audio_that_has_changed_on_disk_is_not_published():
    with make.publishable(make.recording()).mp3.open("ab") as file:
        file.write(b"rot")
    with pytest.raises(InputError, match="has changed in storage"):
        built()


def run_schedule():
    schedule.find_work()
    for job in schedule.BUILD.jobs:
        queue.run(job.pk)


def test_a_release_is_built_once_a_night():
    site_language()
    run_schedule()
    make.publishable(make.recording())
    run_schedule()
    assert not Release.objects.exists()
    schedule.BUILD.jobs.update(finished_at=timezone.now() - timedelta(days=1))
    run_schedule()
    assert Release.objects.count() == 1


def test_a_report_withholds_a_published_archive_at_once_and_another_replaces_it(client_of):
    kept, reported = (make.publishable(make.recording()) for _ in range(2))
    run_schedule()
    url = f"/downloads/1/{Release.objects.get().files.first().name}"
    assert client_of().get(url, headers={"Range": "bytes=0-1"}).getvalue() == b"\x1f\x8b"
    reports.report_recording(make.validator(), reported.uuid, "private")
    assert client_of().get(url).status_code == 404
    run_schedule()
    assert publishing.served(site_language()).get().members.get().recording == kept
    reports.decide(make.coordinator(), Report.objects.get().pk, uphold=False)
    assert built().members.count() == 2
