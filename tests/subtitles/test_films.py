import io
from urllib.parse import unquote

import av
import pytest
from django.core.files.storage import default_storage
from django.core.files.uploadedfile import SimpleUploadedFile

from community.site import site_language
from recordings import deletion
from recordings.models import Recording
from subtitles import editing, job, tasks
from subtitles.films import GIGABYTE
from subtitles.models import Film
from tests import factories as make
from tests import films, sounds

VIDEO = films.video(sounds.room(11))


def upload(client, video=VIDEO, spanish=films.SRT):
    sent = {"video": SimpleUploadedFile('Mi "película".mp4', video), "speech": "spanish"}
    sent["spanish"] = SimpleUploadedFile("es.srt", spanish.encode())
    return client.post("/films/", sent, format="multipart")


@pytest.fixture
def owner(db):
    return make.actor()


@pytest.fixture
def film(owner):
    return make.film(owner)


def test_a_stopped_job_goes_on_where_it_was(client_of, owner, settings, translator, monkeypatch):
    upload(client := client_of(owner))
    pk, store = Film.objects.get().pk, job._store
    settings.RIMAY_TRANSLATOR = "./none"
    job.make(pk)
    assert client.get(f"/api/films/{pk}/subtitles/").data["state"] == "failed"
    settings.RIMAY_TRANSLATOR = str(translator)
    client.post(f"/films/{pk}/change/")
    with monkeypatch.context() as patch:
        patch.setattr(job, "_store", lambda *given: not store(*given))
        job.make(pk)
    begun = client.get(f"/api/films/{pk}/subtitles/").data
    assert (begun["state"], begun["ready_ms"]) == ("making", 8000)
    assert {each["said"] for each in begun["subtitles"]} == {"Niño pan ojo agua."}
    late = {"start_ms": 7500, "end_ms": 8500, "text": "a"}
    assert client.post(f"/api/films/{pk}/subtitles/", late).data["code"] == "too_late"
    for _ in range(2):
        job.make(pk)
    rest = client.get(f"/api/films/{pk}/subtitles/?from_ms=8000").data
    assert (rest["state"], rest["origin"]) == ("done", "Machine translation into Puno Quechua")
    assert {each["said"] for each in rest["subtitles"]} == {"Casa pan."}
    assert Film.objects.get().sentences.count() == 2
    assert not Recording.objects.exists()


def test_nobody_else_reaches_a_film(client_of, film):
    chief, cue = client_of(make.coordinator()), film.subtitles.first().pk
    pages = [f"/films/{film.pk}/{each}" for each in ("", "video/", "subtitles.srt")]
    api, edit = f"/api/films/{film.pk}/subtitles/", {"start_ms": 1000, "end_ms": 2000, "text": "a"}
    responses = [chief.get(each) for each in [*pages, api]]
    responses += [chief.post(each, edit) for each in (api, f"{api}{cue}/", f"{pages[0]}change/")]
    assert {each.status_code for each in [*responses, chief.delete(f"{api}{cue}/")]} == {404}
    assert film.title not in chief.get("/films/").text


@pytest.mark.parametrize("setting", ["RIMAY_FILM_GB", "RIMAY_ALL_FILMS_GB"])
def test_films_count_against_a_quota(client_of, owner, settings, setting):
    setattr(settings, setting, 1.5 * len(VIDEO) / GIGABYTE)
    client = client_of(owner)
    assert upload(client).status_code == 302
    assert "no room" in upload(client).text
    assert client.generic("POST", "/films/", CONTENT_LENGTH=str(GIGABYTE)).status_code == 413
    assert ("no room" in upload(client_of(make.actor())).text) == ("ALL" in setting)


def test_bad_files_are_refused_with_their_cause(client_of, owner):
    assert "damaged" in upload(client_of(owner), video=b"not a film").text
    assert "no SRT or VTT" in upload(client_of(owner), spanish="hola").text
    assert not Film.objects.exists()


@pytest.mark.parametrize("by_leaving", [False, True])
def test_a_film_goes_when_it_is_deleted_or_its_owner_leaves(
    client_of, owner, film, django_capture_on_commit_callbacks, by_leaving
):
    with django_capture_on_commit_callbacks(execute=True):
        if by_leaving:
            deletion.delete_account(owner.account)
            tasks.tidy()
        else:
            client_of(owner).post(
                f"/films/{film.pk}/change/", {"is_sure": "yes"}, format="multipart"
            )
    assert not Film.objects.exists()
    assert not default_storage.exists(film.file.name)


def correct(client, film, at, **changes):
    cue = film.subtitles.values("id", "start_ms", "end_ms", "text")[at]
    return client.post(f"/api/films/{film.pk}/subtitles/{cue['id']}/", cue | changes)


def test_a_correction_keeps_to_the_norms(client_of, owner, film):
    client = client_of(owner)
    for changes, code in [
        ({"text": " "}, "empty"),
        ({"end_ms": 1500}, "duration"),
        ({"end_ms": 4500}, "overlap"),
        ({"text": "wasi " * 100}, "too_long"),
    ]:
        assert correct(client, film, 0, **changes).data["code"] == code
    assert not film.subtitles.filter(is_approved=True).exists()
    correct(client, film, 0, end_ms=4000, text="T’anta " * 18)
    cues = list(film.subtitles.all())
    assert " ".join(each.text for each in cues[:2]).split() == ["T'anta"] * 18
    assert [(e.start_ms, e.end_ms, e.is_approved) for e in cues] == [
        (1000, 2515, True),
        (2515, 4000, True),
        (4000, 5000, False),
    ]


def test_downloads_say_machine_until_all_is_approved(client_of, owner, film):
    def download(ending):
        response = client.get(f"/films/{film.pk}/subtitles.{ending}")
        return unquote(response["Content-Disposition"]), b"".join(response.streaming_content)

    correct(client := client_of(owner), film, 0, text="Ñawi")
    assert "Machine translation into Ayacucho" in download("srt")[0]
    assert download("srt")[1].decode().startswith("1\n00:00:01,000 --> 00:00:03,000\nÑawi\n\n2\n")
    with av.open(io.BytesIO(download("mp4")[1])) as video:
        assert "Machine" in video.streams.subtitles[0].metadata["handler_name"]
    correct(client, film, 1)
    assert b"NOTE Approved by a person" in download("vtt")[1]


def test_only_whole_approved_sentences_that_were_given_feed_training(client_of, owner, film):
    def given():
        return [(each.spanish, each.quechua) for each in editing.given_pairs(site_language())]

    def give(answer):
        client.post(f"/films/{film.pk}/change/", {"gives": answer}, format="multipart")

    client = client_of(owner)
    give("yes")
    correct(client, film, 0, text="Wawa\nt'anta", said="El niño come pan.")
    assert given() == []
    correct(client, film, 1, text="mikhun.")
    assert given() == [("El niño come pan.", "Wawa t'anta mikhun.")]
    give("no")
    assert given() == []
