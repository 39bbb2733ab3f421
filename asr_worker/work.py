"""Which segments need a draft, in what order, and whether there is a model to write one."""

from datetime import datetime, timedelta
from itertools import count

from django.conf import settings
from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone

from asr_worker.models import DraftingModel
from community.models import Language
from jobs.models import Job
from jobs.queue import UNFINISHED, Work
from recordings.models import IN_USE, Recording, Segment

LOAD = Work("load_model", "asr_worker.held_model.load", queue="asr")
SHIFT = Work("drafting", "asr_worker.drafts.do_shift", queue="asr")
# A shift takes these for itself. One is sent as a message only to be tried again, alone.
DRAFT = Work("draft", "asr_worker.drafts.draft_alone", queue="asr")

TRY_MODEL_AGAIN = timedelta(minutes=10)

_UNWRITTEN = Q(text_state__in=[Segment.Text.MISSING, Segment.Text.PROPOSED])
_WRITTEN = Q(text_state__in=[Segment.Text.GOLD, Segment.Text.WHOLE])
_UNJUDGED = Q(text_state=Segment.Text.READ, verdict=Segment.Verdict.OPEN)
_UNDRAFTED = Q(drafted_with="")


@transaction.atomic
def make_current(model: DraftingModel) -> None:
    """Mark a model for the workers, whose own setting may lag behind."""
    others = DraftingModel.objects.select_for_update().exclude(pk=model.pk)
    model.replaced = others.filter(is_current=True).first() or model.replaced
    model.is_current, model.setting = True, settings.RIMAY_ASR_MODEL
    others.update(is_current=False)
    model.save(update_fields=["replaced", "is_current", "setting"])
    try_now(model)


def chosen_model() -> DraftingModel | None:
    """Return the model chosen on the site, unless the operator has named another since."""
    return DraftingModel.objects.filter(is_current=True, setting=settings.RIMAY_ASR_MODEL).first()


def current_model() -> DraftingModel:
    if not (model := chosen_model()):
        make_current(model := DraftingModel.objects.get_or_create(name=settings.RIMAY_ASR_MODEL)[0])
    return model


def _of_recordings(**conditions: object) -> QuerySet[Segment]:
    usable = Recording.objects.filter(pk=OuterRef("recording"), state__in=IN_USE, **conditions)
    first = Language.objects.filter(code=settings.RIMAY_LANGUAGE).values("pk")
    return Segment.objects.filter(Exists(usable.filter(language=first[:1]).exclude(mp3="")))


def waiting(model: DraftingModel) -> QuerySet[Segment]:
    """Return what a model has yet to hear: answers to draft, and read clips that await votes."""
    outdated = ~Q(drafted_with=model.version) if model.version else _UNDRAFTED
    return _of_recordings().filter((_UNWRITTEN | _UNJUDGED) & outdated | _WRITTEN & _UNDRAFTED)


def _newest_free(segments: QuerySet[Segment], number: int) -> list[int]:
    taken = DRAFT.jobs.filter(subject=OuterRef("pk")).exclude(state=Job.State.DONE)
    newest = segments.exclude(Exists(taken)).order_by("-pk")
    return list(newest.values_list("pk", flat=True)[:number])


def answered_since(moment: datetime, number: int) -> list[int]:
    """Return segments of volunteers' new answers that no worker has."""
    fresh = _of_recordings(source=None, created_at__gte=moment)
    return _newest_free(fresh.filter(_UNWRITTEN, _UNDRAFTED), number)


def most_urgent(model: DraftingModel, number: int) -> list[int]:
    """Return segments that no worker has: the newest of the most urgent sort that there is."""
    for sort in (
        _of_recordings(source=None).filter(_UNWRITTEN, _UNDRAFTED),
        _of_recordings().filter(_UNWRITTEN, _UNDRAFTED),
        waiting(model).filter(_UNJUDGED),
        waiting(model).filter(_UNWRITTEN),
        _of_recordings().filter(_WRITTEN, _UNDRAFTED),
    ):
        if found := _newest_free(sort, number):
            return found
    return []


def offer_shift(model: DraftingModel) -> None:
    """While segments wait, keep one shift on offer to whichever worker is free."""
    shifts = dict(SHIFT.jobs.filter(state__in=UNFINISHED).values_list("subject", "state"))
    if Job.State.QUEUED not in shifts.values() and most_urgent(model, 1):
        SHIFT.enqueue(next(number for number in count() if number not in shifts))


def find_work() -> None:
    model = current_model()
    if model.state == DraftingModel.State.READY:
        offer_shift(model)
    elif timezone.now() - model.checked_at > TRY_MODEL_AGAIN:
        try_now(model)


def try_now(model: DraftingModel) -> None:
    model.state, model.checked_at = DraftingModel.State.LOADING, timezone.now()
    model.save(update_fields=["state", "checked_at"])
    LOAD.enqueue(model.pk)
