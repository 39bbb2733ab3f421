"""Which segments lack a draft, and whether there is a model to write one."""

from datetime import timedelta

from django.conf import settings
from django.db.models import Exists, OuterRef, QuerySet
from django.utils import timezone

from asr_worker.models import DraftingModel
from jobs.models import Job
from jobs.queue import UNFINISHED, Work
from recordings.models import IN_USE, Recording, Segment

LOAD = Work("load_model", "asr_worker.drafts.load_model", queue="asr")
DRAFT = Work("draft", "asr_worker.drafts.draft_segment", queue="asr")

TRY_MODEL_AGAIN = timedelta(minutes=10)
# Only this many drafts are queued at once, so a backlog fills neither the broker nor the job table.
_QUEUED_AT_ONCE = 4


def current_model() -> DraftingModel:
    return DraftingModel.objects.get_or_create(name=settings.RIMAY_ASR_MODEL)[0]


def undrafted() -> QuerySet[Segment]:
    usable = Recording.objects.filter(pk=OuterRef("recording"), state__in=IN_USE).exclude(mp3="")
    spontaneous = [state for state in Segment.Text if state != Segment.Text.READ]
    return Segment.objects.filter(Exists(usable), drafted_with="", text_state__in=spontaneous)


def find_work() -> None:
    """Queue drafts, the newest first, or else another try at the model when one is due."""
    model = current_model()
    if model.state == DraftingModel.State.READY:
        room = _QUEUED_AT_ONCE - DRAFT.jobs.filter(state__in=UNFINISHED).count()
        taken = DRAFT.jobs.exclude(state=Job.State.DONE).values("subject")
        newest = undrafted().exclude(pk__in=taken).order_by("-pk").values_list("pk", flat=True)
        for segment in newest[: max(room, 0)]:
            DRAFT.enqueue(segment)
        return
    last_try = LOAD.jobs.filter(subject=model.pk).first()
    if last_try is None or (
        last_try.state not in UNFINISHED and timezone.now() - model.checked_at > TRY_MODEL_AGAIN
    ):
        try_model_now()


def try_model_now() -> None:
    model = current_model()
    model.state, model.checked_at = DraftingModel.State.LOADING, timezone.now()
    model.save()
    LOAD.enqueue(model.pk)
