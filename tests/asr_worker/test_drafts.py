import shutil
from datetime import timedelta

import pytest
from django.utils import timezone

from asr_worker import work
from asr_worker.models import DraftingModel
from jobs import queue
from jobs.models import Job
from tests import factories as make
from tests.data import TINY_MODEL
from validation.models import Transcript
from validation.reports import report_recording

pytestmark = pytest.mark.django_db


@pytest.fixture(autouse=True)
def _tiny_model(settings):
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
