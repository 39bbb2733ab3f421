import numpy as np
import pytest
from django.core.files.storage import default_storage
from django.core.files.uploadedfile import SimpleUploadedFile

from asr_worker import work as drafting
from asr_worker.long_recordings import batches, checking, clipping, work
from asr_worker.long_recordings.models import LongRecording
from community.refusals import RefusedError
from jobs import queue
from jobs.models import Job
from recordings.deletion import delete_recordings
from recordings.models import Recording
from rimay.backups import inventory
from tests import factories as make
from tests import sounds
from tests.releases.archives import built, members, rows
from tests.speech.test_alignment import invented
from validation import listening, verdicts

pytestmark = pytest.mark.django_db


def hear(long, status, **changes):
    listener = make.validator()
    for line in checking.waiting(long.language).filter(status=status, of=long):
        given = {
            "is_right": True,
            "start_ms": line.start_ms,
            "end_ms": line.end_ms,
            "text": line.text,
        }
        checking.judge(listener, line.pk, **given | changes)


def accepted(chief, *arguments, **options):
    hear(long := make.aligned(chief, *arguments, **options), "accepted")
    batches.accept(chief, long.pk)
    clipping.cut(long.pk)
    return long


def work_until_idle():
    work.find_work()
    while job := Job.objects.filter(state="queued", kind__in=["cut", "divide"]).first():
        queue.run(job.pk)
        work.find_work()


def test_a_batch_is_accepted_only_with_its_error_rate_and_each_clip_says_who_checked_it(client_of):
    chief, texts = make.coordinator(), invented(26)
    long = make.aligned(chief, texts, doubtful=[3])
    with pytest.raises(RefusedError, match="whole sample"):
        batches.accept(chief, long.pk)
    refused, moved = checking.waiting(chief.language).filter(status="accepted")[:2]
    checking.judge(chief, refused.pk, False, 0, 0, "")
    checking.judge(chief, moved.pk, True, moved.start_ms + 400, moved.end_ms, moved.text)
    hear(long, "accepted")
    page = client_of(chief).get(f"/manage/long/{long.pk}/").text
    assert "<b>10%</b>, and probably between 3% and 30%" in page
    batches.accept(chief, long.pk)
    work_until_idle()
    assert Recording.objects.get(prompt_text=moved.text).duration_ms == 1600

    chief.language.quorum = 3
    verdicts.recount_read_clips(chief.language)
    table = rows(members(built(), "sentence")["validated.tsv"])
    assert {each["sentence"] for each in table} == set(texts) - {texts[3], refused.text}
    assert sorted(each["segment"] for each in table) == [""] * 19 + ["machine-verified"] * 5
    hear(long, "doubtful", text="Allichasqa rimay.")
    work_until_idle()
    assert Recording.objects.latest("pk").prompt_text == "Allichasqa rimay."
    assert inventory.verify(int)[1:] == ([], [])


def test_voices_of_long_recordings_stay_out_of_dev_and_test():
    chief = make.coordinator()
    for number in range(16):
        accepted(chief, invented(2, number), speakers=[f"Runa {number}"])
        who = make.actor()
        for text in invented(2, 100 + number):
            make.publishable(make.recording(who, make.prompt(text)))
    files, cut = members(built(), "sentence"), Recording.objects.exclude(source=None)
    names = {
        split: {e["path"] for e in rows(files[f"{split}.tsv"])}
        for split in ("train", "dev", "test")
    }
    assert names["dev"] and names["test"]
    assert {each.public_name for each in cut} <= names["train"]


def test_nothing_is_released_until_a_cc0_dedication_is_recorded(client_of):
    chief = make.coordinator()
    long = accepted(chief, licence="For research only")
    make.long_recording(chief, sounds.talk(4), licence="For research only")
    work_until_idle()
    piece = make.votes(Recording.objects.get(kind="question"), True)
    make.gold(piece.segments.get(), "huk iskay")
    assert built() is None
    client_of(chief).post(f"/manage/long/{long.pk}/", {"dedication": "Signed today."}, "multipart")
    assert built().statistics["all"]["clips"] == 1


def test_with_no_text_it_is_cut_at_pauses_for_listeners_and_drafts():
    samples = np.concatenate([sounds.talk(50), np.zeros(70 * 16_000, np.float32), sounds.talk(5)])
    make.long_recording(make.coordinator(), samples)
    work_until_idle()
    clips = listening.hold_next(make.validator(), 30)
    assert 55_000 <= sum(each.duration_ms for each in clips) < 110_000
    assert drafting.waiting(drafting.current_model()).count() == len(clips) > 2


def test_a_deleted_voice_does_not_live_on_in_the_long_file(django_capture_on_commit_callbacks):
    chief = make.coordinator()
    long = accepted(chief, invented(3), doubtful=[2])
    with django_capture_on_commit_callbacks(execute=True):
        delete_recordings(Recording.objects.filter(pk=Recording.objects.earliest("pk").pk))
        work.find_work()
    assert not list(default_storage.names("long")) and not checking.waiting(chief.language)
    assert len(list(default_storage.names("mp3"))) == Recording.objects.count() == 1
    with django_capture_on_commit_callbacks(execute=True):
        batches.delete(chief, long.pk)
    assert not list(default_storage.names("mp3")) and not LongRecording.objects.exists()


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"sound": b"<html>" * 99}, "damaged, or has no sound"),
        ({"text": b"\0\1\2" * 99}, "not a text file"),
        ({"text": "Ã±awi".encode()}, "garbled"),
        ({"dedication": ""}, "CC0 needs its dedication"),
        ({"speakers": " , "}, "required"),
        ({}, "here already"),
    ],
)
def test_an_upload_that_cannot_be_used_says_why_and_leaves_nothing(client_of, change, message):
    client = client_of(make.coordinator())
    form = {"name": "Radio", "speakers": "Rosa", "rights_holder": "Onda", "licence": "cc-0"}
    form |= {"dedication": "Signed.", "sound": sounds.encoded(sounds.voice()), "text": b"Huk"}

    def send(form):
        files = {e: SimpleUploadedFile("a.txt", form[e]) for e in ("sound", "text")}
        return client.post("/manage/long/", form | files, "multipart")

    assert send(form).status_code == 302
    assert message in send(form | change).text
    assert len(list(default_storage.names())) == 1
    assert LongRecording.objects.get().source.is_redistributable


def test_only_a_coordinator_may_send_gigabytes(client_of):
    for who, status in [(None, 413), (make.validator(), 413), (make.coordinator(), 200)]:
        response = client_of(who).generic("POST", "/manage/long/", CONTENT_LENGTH=str(5 * 1024**3))
        assert response.status_code == status
