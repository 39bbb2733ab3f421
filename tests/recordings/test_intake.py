import hashlib
from uuid import uuid4

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from community.models import Consent
from recordings.models import Kind, Piece, Prompt, Recording
from tests import factories as make
from tests import sounds

pytestmark = pytest.mark.django_db


@pytest.fixture
def send(client_of):
    person, sentence = make.actor(), make.prompt()
    defaults = {"speaker": make.speaker(person).uuid, "prompt": sentence.pk}

    def send(content, uuid=None, client=None, **fields):
        form = defaults | fields | {"audio": SimpleUploadedFile("take.exe", content)}
        url = f"/api/recordings/{uuid or uuid4()}/"
        return (client or client_of(person)).put(url, form, format="multipart")

    send.person = person
    return send


def stored_files(settings):
    return [path for path in settings.MEDIA_ROOT.rglob("*") if path.is_file()]


@pytest.mark.parametrize("seconds", [1, 100])
def test_the_upload_is_kept_untouched_in_memory_or_spooled_to_disk(send, seconds):
    content, question = sounds.encoded(sounds.voice(seconds)), make.prompt(kind=Kind.QUESTION)
    assert send(content, prompt=question.pk).status_code == 201
    recording = Recording.objects.get()
    assert recording.original.read() == content
    assert recording.original.name.endswith(".wav")
    assert recording.sha256 == hashlib.sha256(content).hexdigest()
    assert recording.prompt_text == question.text
    lengths = [segment.duration_ms for segment in recording.segments.all()]
    assert sum(lengths) == recording.duration_ms == seconds * 1000
    assert max(lengths) <= 30_000


def test_a_retry_stores_one_recording_even_under_a_new_id(send, settings):
    content, uuid = sounds.encoded(sounds.voice(), "webm"), uuid4()
    answers = [send(content, uuid), send(content, uuid), send(content)]
    assert [answer.status_code for answer in answers] == [201, 200, 200]
    assert {answer.json()["id"] for answer in answers} == {str(uuid)}
    assert len(stored_files(settings)) == Prompt.objects.get().takes == 1


@pytest.mark.django_db(transaction=True)
def test_retries_that_race_store_one_recording(send, client_of, settings):
    content, uuid = sounds.encoded(sounds.voice(5)), uuid4()
    clients = [client_of(send.person) for _ in range(5)]
    answers = make.race(*[lambda client=client: send(content, uuid, client) for client in clients])
    assert sorted(answer.status_code for answer in answers) == [200, 200, 200, 200, 201]
    assert [path.read_bytes() for path in stored_files(settings)] == [content]
    assert Recording.objects.get().original.read() == content


def test_other_audio_is_never_acknowledged_under_a_used_id(send):
    uuid = uuid4()
    send(sounds.encoded(sounds.voice()), uuid)
    assert send(sounds.encoded(sounds.voice()), uuid).json()["code"] == "id_taken"


def test_one_take_cannot_serve_two_prompts(send):
    content = sounds.encoded(sounds.voice())
    send(content)
    assert send(content, prompt=make.prompt().pk).json()["code"] == "duplicate"


@pytest.mark.parametrize(
    ("code", "content", "advice"),
    [
        ("silent", sounds.encoded(sounds.room(2)), "Speak closer"),
        ("broken", b"", "damaged"),
        ("too_long", sounds.encoded(sounds.voice(31)), "30 seconds"),
    ],
    ids=["silent", "broken", "too_long"],
)
def test_a_bad_take_is_refused_with_its_reason(send, settings, code, content, advice):
    answer = send(content)
    assert (answer.status_code, answer.json()["code"]) == (422, code)
    assert advice in answer.json()["detail"]
    assert not stored_files(settings)


def test_nobody_records_without_consent_or_as_someone_else(send):
    content = sounds.encoded(sounds.voice())
    assert send(content, speaker=make.speaker(make.actor()).uuid).status_code == 404
    Consent.objects.all().delete()
    assert send(content).json()["code"] == "no_consent"


def test_an_oversized_request_is_refused_unread(client_of):
    client = client_of(make.actor())
    assert (
        client.put(f"/api/recordings/{uuid4()}/", CONTENT_LENGTH=str(2**30 + 1)).status_code == 413
    )
    assert client.post("/accounts/login/", CONTENT_LENGTH=str(2**25)).status_code == 413


@pytest.mark.parametrize(("elapsed_ms", "status"), [(4200, 201), (8000, 422), (2000, 422)])
def test_a_take_at_the_wrong_speed_is_refused(send, elapsed_ms, status):
    assert send(sounds.encoded(sounds.voice(4)), elapsed_ms=elapsed_ms).status_code == status


def test_pieces_resume_where_they_stopped_and_join_byte_for_byte(client_of):
    person, content = make.actor(), sounds.encoded(sounds.voice(2))
    client, url = client_of(person), f"/api/recordings/{uuid4()}/"
    whole = {"speaker": make.speaker(person).uuid, "prompt": make.prompt().pk}
    whole["sha256"] = hashlib.sha256(content).hexdigest()

    def piece(start, who=client):
        form = {"start": start, "content": SimpleUploadedFile("a", content[start : start + 40_000])}
        return who.put(f"{url}pieces/", form, format="multipart").json()["received"]

    assert [piece(start) for start in (40_000, 0, 0)] == [0, 40_000, 40_000]
    assert client.put(url, whole, format="multipart").json()["code"] == "incomplete"
    assert [piece(40_000), piece(0), piece(40_000, client_of(make.actor()))] == [0, 40_000, 0]
    assert piece(40_000) == len(content)
    assert [client.put(url, whole, format="multipart").status_code for _ in range(2)] == [201, 200]
    assert Recording.objects.get().original.read() == content
    assert not Piece.objects.exists()
