import errno
import logging
import re
from datetime import timedelta

import pytest
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.utils import timezone
from prometheus_client.parser import text_string_to_metric_families

from community import cards, limits
from community.refusals import RefusedError
from jobs import files, queue
from jobs.models import Job, LooseFile, Pulse
from recordings import intake
from rimay import health
from rimay.logs import Formatter
from tests import factories as make

pytestmark = pytest.mark.django_db


def full_disk(subject):
    raise OSError(errno.ENOSPC, "No space left on device")


WRITE = queue.Work("write", f"{__name__}.full_disk")


def test_an_outage_of_any_length_fails_no_job_for_good():
    WRITE.enqueue(1)
    for _ in range(2 * queue.MOST_ATTEMPTS):
        queue.run(Job.objects.get().pk)
    assert Job.objects.get().state == "queued"


def test_only_a_file_that_is_known_to_be_loose_is_ever_swept():
    with pytest.raises(ZeroDivisionError), files.saved("a/failed.wav", ContentFile(b"1")):
        raise ZeroDivisionError
    with files.saved("a/kept.wav", ContentFile(b"1")) as kept:
        unknown = default_storage.save("a/unknown.wav", ContentFile(b"1"))
    for name, hours in [("a/killed.wav", 2), ("a/slow.wav", 0)]:
        default_storage.save(name, ContentFile(b"1"))
        LooseFile.objects.create(name=name, created_at=timezone.now() - timedelta(hours=hours))
    files.sweep()
    assert set(default_storage.names()) == {kept, unknown, "a/slow.wav"}


def test_health_names_the_failing_part_and_the_operator_hears_once_a_day(
    client, settings, mailoutbox
):
    settings.ADMINS = ["operator@example.org"]
    answer = client.get("/health/")
    assert (answer.status_code, answer.json()["worker"], answer.json()["store"]) == (
        503,
        "failing",
        "ok",
    )
    assert client.get("/health/web/").status_code == 200
    health.write_to_operator(), health.write_to_operator()
    (letter,) = mailoutbox
    assert "no sweep" in letter.body and "no backup" in letter.body
    Pulse.note("sweep")
    assert client.get("/health/").json()["worker"] == "ok"


def test_metrics_need_their_token(client, settings):
    make.recording()
    assert client.get("/metrics", headers={"Authorization": "Bearer "}).status_code == 404
    settings.RIMAY_METRICS_TOKEN = "huk"
    assert client.get("/metrics", headers={"Authorization": "Bearer iskay"}).status_code == 404
    text = client.get("/metrics", headers={"Authorization": "Bearer huk"}).text
    found = {each.name: each.samples for each in text_string_to_metric_families(text)}
    assert found["rimay_recordings"][0][1:3] == ({"language": "qxp"}, 1)
    assert found["rimay_jobs"][0].labels == {"kind": "encode", "state": "queued"}


def test_a_log_has_the_place_of_an_error_and_neither_its_address_nor_its_words(
    client, monkeypatch, caplog
):
    def holder(code):
        raise ValueError(f"no such card: {code}")

    monkeypatch.setattr(cards, "holder", holder)
    client.raise_request_exception = False
    with caplog.at_level(logging.ERROR):
        assert client.get("/card/pakasqa/").status_code == 500
    line = Formatter().format(caplog.records[0])
    assert "500 GET /card/<slug:code>/" in line and "in holder" in line and "ValueError" in line
    assert "pakasqa" not in line


def test_a_token_acts_in_the_api_alone_and_ends_with_its_password(client_of):
    person = make.validator()
    page = client_of(person).post("/me/tokens/", {"name": "script"}, format="multipart").text
    headers = {"Authorization": re.search(r"Bearer rimay_[\w-]+", page)[0]}
    (program := client_of()).handler.enforce_csrf_checks = True
    assert program.post("/api/listening/next/", headers=headers).status_code == 200
    assert program.get("/me/tokens/", headers=headers).status_code == 302
    assert "Bearer rimay_" not in client_of(person).get("/me/tokens/").text
    cards.reset_password(make.coordinator(), person.account)
    assert program.post("/api/listening/next/", headers=headers).status_code == 403


def test_a_classroom_behind_one_address_gets_in_and_one_account_cannot_flood(
    client_of, monkeypatch
):
    monkeypatch.setattr(limits.Throttle, "rate", "5/min")
    for number in range(60):
        form = {"username": f"yachaq{number}", "password1": "qhapaq ñan 2027"}
        assert (pupil := client_of()).post("/accounts/signup/", form, format="multipart").url
        assert pupil.get("/api/speakers/").status_code == 200
    assert [pupil.get("/api/speakers/").status_code for _ in range(5)] == [200] * 4 + [429]


def test_a_volunteers_day_has_a_quota(monkeypatch):
    monkeypatch.setattr(intake, "_MS_A_DAY", 2000)
    volunteer, trusted = make.actor(), make.validator()
    first, *_ = [make.recording(who) for who in (volunteer, volunteer, trusted, trusted, trusted)]
    with pytest.raises(RefusedError, match="send it tomorrow") as refusal:
        make.recording(volunteer)
    assert refusal.value.status == 429
    first.created_at -= timedelta(days=1)
    first.save()
    assert make.recording(volunteer)
