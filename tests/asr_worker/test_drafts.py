import re
import shutil
from datetime import timedelta
from uuid import uuid4

import pytest
from django.utils import timezone

from asr_worker import drafts, held_model, pace, work
from asr_worker.long_recordings import aligning
from asr_worker.models import Drafter, DraftingModel
from jobs import queue
from jobs.models import Job
from recordings.models import Recording, Segment, Source
from speech.alignment.texts import Line
from tests import factories as make
from tests import models, sounds
from tests.data import TINY_MODEL
from validation import transcribing
from validation.models import Transcript
from validation.reports import report_recording

pytestmark = pytest.mark.django_db


@pytest.fixture(autouse=True)
def _tiny_model(settings, monkeypatch):
    monkeypatch.setattr(held_model, "_held", None)
    settings.RIMAY_ASR_MODEL = str(TINY_MODEL)


def work_until_idle():
    work.find_work()
    while job := Job.objects.filter(state="queued").order_by("pk").first():
        queue.run(job.pk)
        work.find_work()


def test_every_spontaneous_segment_gets_one_draft_timed_from_its_recording():
    answer, reported = make.answer(seconds=130), make.answer()
    make.recording()
    report_recording(make.validator(), reported.uuid, "other")
    work_until_idle()
    work_until_idle()
    assert Transcript.objects.count() == answer.segments.count() > 4
    for segment in answer.segments.all():
        draft = segment.transcripts.get()
        assert (draft.kind, draft.model, draft.author) == ("silver", "xlsr", None)
        assert 0 < draft.confidence <= 1
        assert (
            segment.start_ms
            <= draft.words[0]["start_ms"]
            < draft.words[-1]["end_ms"]
            <= segment.end_ms
        )


def test_without_the_model_the_coordinator_sees_why_and_drafts_catch_up(
    settings, tmp_path, client_of
):
    settings.RIMAY_ASR_MODEL = str(tmp_path / "later")
    make.answer()
    work_until_idle()
    page = client_of(make.coordinator()).get("/manage/").text
    assert "there is no such file or folder" in page
    assert "1 part waits for a draft" in page

    shutil.copytree(TINY_MODEL, tmp_path / "later")
    work_until_idle()
    assert not Transcript.objects.exists()
    DraftingModel.objects.update(
        checked_at=timezone.now() - work.TRY_MODEL_AGAIN - timedelta(seconds=1)
    )
    work_until_idle()
    assert Transcript.objects.count() == 1


def test_a_damaged_file_fails_alone():
    sound, damaged = make.answer(), make.answer()
    with damaged.mp3.open("wb") as file:
        file.write(b"damaged")
    work_until_idle()
    assert Transcript.objects.get().segment.recording == sound
    assert queue.counts() == {"draft": {"failed": 1}}


def drafted_recordings():
    return [
        each.segment.recording for each in Transcript.objects.filter(kind="silver").order_by("pk")
    ]


def imported(answer):
    source = Source.objects.create(name="radio", is_redistributable=False)
    Recording.objects.filter(pk=answer.pk).update(source=source)
    return answer


def test_fresh_recordings_come_first_and_what_people_have_written_last():
    old, new, outdated, written = (make.answer() for _ in range(4))
    backlog = imported(make.answer())
    make.silver(outdated.segments.get(), "ñawpaq")
    make.gold(written.segments.get(), "allinmi")
    work_until_idle()
    assert drafted_recordings()[1:] == [new, old, backlog, outdated, written]


def test_a_recording_that_arrives_during_a_shift_overtakes_the_backlog(monkeypatch):
    for _ in range(20):
        imported(make.answer(seconds=20))
    fresh, store = [], drafts._store

    def store_as_someone_records(*arguments):
        fresh[:] = fresh or [make.answer()]
        store(*arguments)

    monkeypatch.setattr(drafts, "_store", store_as_someone_records)
    monkeypatch.setattr(drafts, "_LOOK_AGAIN_SECONDS", 0)
    work.find_work()
    queue.run(work.LOAD.jobs.get().pk)
    held_model._held.recogniser.route.ahead_ms = 40_000
    work_until_idle()
    assert drafted_recordings().index(fresh[0]) < 5


def test_an_answer_does_not_wait_for_a_long_recording_but_the_backlog_does():
    work_until_idle()
    make.answer()
    long = make.long_recording(make.coordinator(), sounds.talk(70), [Line("Huk iskay kimsa.")])
    fresh = make.answer()
    imported(make.answer())
    aligning.align(long.pk)
    long.refresh_from_db()
    assert (long.state, long.heard_ms) == ("checking", 70_000)
    assert drafted_recordings() == [fresh]


def test_a_new_model_redrafts_silver_and_leaves_what_people_wrote(settings, tmp_path):
    unwritten, proposed, gold = (make.answer().segments.get() for _ in range(3))
    work_until_idle()
    seen = proposed.transcripts.get()
    transcribing.propose(make.validator(), proposed.pk, "rimani", seen.pk)
    make.gold(gold, "allinmi")
    people = Transcript.objects.exclude(kind="silver").order_by("pk").values()
    before = list(people.all())

    settings.RIMAY_ASR_MODEL = str(models.wav2vec2(tmp_path / "better"))
    work_until_idle()
    work_until_idle()
    assert list(people.all()) == before
    assert before[0]["based_on_id"] == seen.pk
    redrafted = Transcript.objects.filter(model="better").values_list("segment", flat=True)
    assert sorted(redrafted) == [unwritten.pk, proposed.pk]
    states = Segment.objects.order_by("pk").values_list("text_state", flat=True)
    assert list(states) == ["missing", "proposed", "gold"]


def test_a_restart_redrafts_only_if_the_weights_have_changed(settings, tmp_path):
    def restart():
        held_model._held = None
        held_model.load_at_start()
        work_until_idle()
        return Transcript.objects.count()

    settings.RIMAY_ASR_MODEL = str(folder := models.wav2vec2(tmp_path / "model"))
    make.answer(seconds=3)
    assert [restart(), restart()] == [1, 1]
    shutil.rmtree(folder)
    models.wav2vec2(folder, seed=1)
    assert restart() == 2


def test_the_model_is_loaded_once():
    make.answer()
    work_until_idle()
    first = held_model._held.recogniser
    make.answer()
    work.try_now(work.current_model())
    work_until_idle()
    assert Transcript.objects.count() == 2
    assert held_model._held.recogniser is first


def test_the_coordinator_sees_backlog_speed_and_time_remaining(client_of):
    make.answer(seconds=3)
    work_until_idle()
    assert Drafter.objects.get().speed > 0
    Drafter.objects.update(speed=0.5)
    Drafter.objects.create(process=uuid4(), route="other", speed=1.5, seen_at=timezone.now())
    make.answer(seconds=24)
    client = client_of(make.coordinator())
    figures = re.findall(r"<dt>(.*?)</dt><dd>(.*?)</dd>", client.get("/manage/").text)
    assert dict(figures) == {
        "Audio waiting": "24 s",
        "Audio drafted in a minute": "2 min",
        "Time remaining": "12 s",
    }
    Drafter.objects.update(seen_at=timezone.now() - timedelta(minutes=1))
    assert pace.backlog(work.current_model()).remaining_ms is None
    assert "No draft has been written" in client.get("/manage/").text


def test_workers_in_several_processes_share_the_backlog(site):
    site.env["RIMAY_ASR_MODEL"] = str(TINY_MODEL)
    rows = [f"{number}.wav" for number in range(40)]
    for name in rows:
        (site.folder / name).write_bytes(sounds.encoded(sounds.voice(2)))
    (site.folder / "a.tsv").write_text("path\tsentence\n" + "\t\n".join(rows))
    site.run("import_corpus", "a.tsv", "--kind", "question")
    shift = """
import pathlib, time, uuid
from asr_worker import drafts, held_model, work
held_model.load(work.current_model().pk)
store = drafts._store
drafts._store = lambda model, segment, words: print(segment.pk) or store(model, segment, words)
pathlib.Path(f"{uuid.uuid4()}.ready").touch()
while len(list(pathlib.Path().glob("*.ready"))) < 3:
    time.sleep(0.001)
drafts.do_shift(0)
"""
    done = make.race(*[lambda: site.run("shell", "-v0", "-c", shift).stdout.split()] * 3)
    assert sorted(int(segment) for each in done for segment in each) == list(range(1, 41))
    assert sum(map(bool, done)) > 1
    assert site.rows("SELECT count(*) FROM validation_transcript") == [(40,)]


def test_the_model_flags_a_read_clip_and_neither_votes_nor_rejects():
    clip, decided = make.recording(), make.votes(make.recording(), True, True)
    work_until_idle()
    flagged = clip.segments.get()
    assert (flagged.is_suspect, flagged.verdict, flagged.down_votes) == (True, "open", 0)
    assert (decided.segments.get().mismatch, Transcript.objects.count()) == (None, 0)
    assert make.votes(clip, True, True).state == "accepted"
