import gzip
import io
import zipfile
from uuid import uuid4

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import call_command
from django.db import connection

from community.models import Account, Consent, Speaker
from community.site import site_language
from jobs import queue
from recordings.models import Recording
from releases import editions, publishing, schedule
from releases.building import NIGHTLIES_KEPT
from releases.importing.loading import import_corpus
from releases.models import Release
from tests import factories as make
from tests.releases.archives import built, members, rows
from validation import reports
from validation.models import Report, Vote

pytestmark = pytest.mark.django_db(transaction=True)


def post(client, url, **data):
    return client.post(url, data, format="multipart")


def run_schedule():
    schedule.find_work()
    queue.run(schedule.BUILD.jobs.get().pk)


def named(client_of, release):
    post(client_of(make.coordinator()), f"/manage/release/{release.number}/name/", name="Qallariy")
    return Release.objects.get(name="Qallariy")


def stored_bytes(settings):
    """All that the site keeps, unpacked."""
    files = [path for path in settings.MEDIA_ROOT.rglob("*") if path.is_file()]
    if connection.vendor == "sqlite":
        files += settings.RIMAY_DATA.glob("test.sqlite3*")
    return b"".join(
        gzip.decompress(f.read_bytes()) if f.suffix == ".gz" else f.read_bytes() for f in files
    )


def test_deleting_a_recording_takes_it_out_of_storage_and_of_every_release(client_of, settings):
    person = make.actor()
    doomed = make.publishable(make.answer(person))
    make.gold(doomed.segments.get(), "pakasqa willakuy")
    make.silver(doomed.segments.get(), "pakaska wiyakuy")
    traces = [
        doomed.original.read()[2000:2100],
        doomed.mp3.read()[2000:2100],
        b"pakasqa",
        b"pakaska",
    ]
    kept = make.publishable(make.answer())
    cited = named(client_of, built())
    make.publishable(make.recording())
    run_schedule()
    before = stored_bytes(settings)
    assert all(trace in before for trace in traces)

    assert (
        client_of(make.coordinator()).delete(f"/api/recordings/{doomed.uuid}/").status_code == 204
    )
    assert Recording.objects.filter(pk=doomed.pk).exists()
    client_of(person).delete(f"/api/recordings/{doomed.uuid}/")
    assert client_of().get("/api/releases/").json() == []
    assert client_of().get(f"/downloads/{cited.number}/").status_code == 503
    run_schedule()

    after = stored_bytes(settings)
    assert not [trace for trace in traces if trace in after]
    latest, corrected = client_of().get("/api/releases/").json()
    assert (latest["version"], corrected["version"], corrected["name"]) == (
        "3.0",
        "1.1",
        "Qallariy",
    )
    cited.refresh_from_db()
    assert [row["audio_file"] for row in rows(members(cited, "question")["ss-corpus-qxp.tsv"])] == [
        kept.public_name
    ]
    assert "corrected edition" in client_of().get("/downloads/1/").text
    assert client_of().get("/downloads/2/").status_code == 410
    assert client_of().get("/downloads/withdrawn.tsv").text == f"path\n{doomed.public_name}\n"


def test_no_retry_or_import_brings_a_deleted_recording_back(client_of, tmp_path):
    person = make.actor()
    doomed = make.publishable(make.recording(person))
    original = doomed.original.read()
    call_command("release", output=tmp_path / "copy")
    client_of(person).delete(f"/api/recordings/{doomed.uuid}/")
    for uuid in (doomed.uuid, uuid4()):
        form = {
            "speaker": doomed.speaker.uuid,
            "prompt": doomed.prompt_id,
            "audio": SimpleUploadedFile("a", original),
        }
        assert (
            client_of(person).put(f"/api/recordings/{uuid}/", form, format="multipart").status_code
            == 410
        )
    assert import_corpus(site_language(), next((tmp_path / "copy").glob("*.tar.gz")), True) == {
        "withdrawn": 1
    }
    assert not Recording.objects.exists()


def test_a_recording_deleted_during_a_build_is_not_published(client_of, monkeypatch):
    person = make.actor()
    doomed, write = make.publishable(make.recording(person)), editions.croissant.write

    def delete_then_write(*arguments):
        client_of(person).delete(f"/api/recordings/{doomed.uuid}/")
        return write(*arguments)

    monkeypatch.setattr(editions.croissant, "write", delete_then_write)
    run_schedule()
    assert not Release.objects.exists()


def test_a_named_release_outlives_nightlies_and_waits_out_a_report(client_of):
    recording = make.publishable(make.recording())
    make.publishable(make.recording())
    cited = named(client_of, built())
    for _ in range(NIGHTLIES_KEPT + 1):
        make.publishable(make.recording())
        built()
    for uphold, version in [(False, "1.0"), (True, "1.1")]:
        reports.report_recording(make.validator(), recording.uuid, "private")
        run_schedule()
        assert cited not in publishing.served(site_language())
        reports.decide(make.coordinator(), Report.objects.get(state="open").pk, uphold)
        run_schedule()
        assert publishing.served(site_language()).get(pk=cited.pk).version == version


def test_a_correction_blanks_traits_that_too_few_now_share(client_of):
    people = [make.actor() for _ in range(5)]
    for person in people:
        make.publishable(make.recording(person, voice=make.speaker(person, age="eighties")))
    cited = named(client_of, built())
    assert b"eighties" in members(cited, "sentence")["validated.tsv"]
    post(client_of(people[0]), "/me/leave/", sure="on")
    built()
    assert b"eighties" not in members(cited, "sentence")["validated.tsv"]


def test_leaving_deletes_the_account_and_its_voice_but_not_its_work_for_others(client_of, settings):
    person = make.validator()
    own, wards = (
        make.recording(person),
        make.recording(person, voice=make.speaker(person, in_care=True)),
    )
    make.cast_vote(person, make.recording().segments.get().pk, True)
    post(client_of(person), "/me/leave/")
    assert Recording.objects.count() == 3
    post(client_of(person), "/me/leave/", sure="on")
    assert not Account.objects.filter(pk=person.account.pk).exists()
    assert not Consent.objects.filter(speaker=own.speaker_id).exists()
    assert not (settings.MEDIA_ROOT / own.original.name).exists()
    assert Recording.objects.filter(pk__in=[own.pk, wards.pk]).get() == wards
    assert Vote.objects.get().voter is None


def test_the_last_coordinator_cannot_leave_and_loses_nothing_by_trying(client_of):
    chief = make.coordinator()
    recording = make.recording(chief)
    assert post(client_of(chief), "/me/leave/", sure="on").status_code == 409
    assert Recording.objects.get().original.read() == recording.original.read()


def test_a_carer_downloads_and_deletes_a_voice_and_a_stranger_cannot(client_of):
    carer = make.actor()
    recording = make.recording(carer, voice=(voice := make.speaker(carer, in_care=True)))
    urls = [
        f"/me/recordings/{recording.uuid}/download/",
        f"/me/speakers/{voice.uuid}/download/",
        f"/me/speakers/{voice.uuid}/leave/",
    ]
    assert {client_of(make.coordinator()).get(url).status_code for url in urls} == {404}
    archive = zipfile.ZipFile(io.BytesIO(client_of(carer).get(urls[1]).getvalue()))
    assert (
        archive.read(f"rimay-{recording.pk}.wav")
        == client_of(carer).get(urls[0]).getvalue()
        == recording.original.read()
    )
    post(client_of(carer), urls[2], sure="on")
    assert not Speaker.objects.exists()


def test_an_operator_withdraws_by_list_or_by_speaker_only_when_sure(tmp_path):
    listed, by_speaker, kept = (make.answer() for _ in range(3))
    (tmp_path / "withdrawn.tsv").write_text(
        f"path\n{listed.public_name}\nspontaneous-speech-qxp-{kept.pk}.mp3\n"
    )
    names = [str(tmp_path / "withdrawn.tsv"), by_speaker.speaker.client_id]
    call_command("withdraw", *names)
    assert Recording.objects.count() == 3
    call_command("withdraw", *names, "--yes")
    assert Recording.objects.get() == kept


def test_only_a_served_releases_samples_are_public(client_of):
    recordings = [make.publishable(make.recording()) for _ in range(4)]
    built()
    statuses = [
        client_of().get(f"/downloads/1/samples/{each.pk}/").status_code for each in recordings
    ]
    assert statuses == [200, 200, 200, 404]
    assert client_of().get("/downloads/1/manifest-v1.jsonl.gz").status_code == 404
    reports.report_recording(make.validator(), recordings[0].uuid, "private")
    assert client_of().get(f"/downloads/1/samples/{recordings[0].pk}/").status_code == 404
