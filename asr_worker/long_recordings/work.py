"""Which long recordings wait for a worker, and how their sound is erased."""

from django.db import transaction
from django.db.models import Exists, OuterRef, QuerySet

from asr_worker.long_recordings.checking import USABLE
from asr_worker.long_recordings.models import Excerpt, Line, LongRecording
from asr_worker.models import DraftingModel
from asr_worker.work import current_model
from jobs import files
from jobs.models import Job
from jobs.queue import Work

ALIGN = Work("align", "asr_worker.long_recordings.aligning.align", queue="asr")
DIVIDE = Work("divide", "asr_worker.long_recordings.aligning.divide")
CUT = Work("cut", "asr_worker.long_recordings.clipping.cut")
State = LongRecording.State


def uncut() -> QuerySet[Line]:
    return Line.objects.filter(USABLE, is_cut=False, of__state=State.ACCEPTED).exclude(of__file="")


def _offer(work: Work, longs: QuerySet[LongRecording]) -> None:
    """A job that has failed for good waits for a coordinator."""
    undone = work.jobs.filter(subject=OuterRef("pk")).exclude(state=Job.State.DONE)
    for pk in longs.exclude(Exists(undone)).values_list("pk", flat=True):
        work.enqueue(pk)


def find_work() -> None:
    longs = LongRecording.objects.exclude(file="")
    waiting = longs.filter(state=State.WAITING)
    _offer(DIVIDE, waiting.filter(has_text=False))
    if current_model().state == DraftingModel.State.READY:
        _offer(ALIGN, waiting.filter(has_text=True))
    _offer(CUT, longs.filter(Exists(uncut().filter(of=OuterRef("pk")))))
    # A voice that is deleted from a clip must not live on in what the clip was cut from.
    deleted = Line.objects.filter(of=OuterRef("pk"), is_cut=True, clip=None)
    for long in longs.filter(Exists(deleted)):
        erase_sound(long)


@transaction.atomic
def erase_sound(long: LongRecording) -> None:
    if long.file:
        files.discard(str(long.file))
    Excerpt.objects.filter(line__of=long).delete()
    long.lines.filter(is_cut=True, clip=None).update(text="")
    LongRecording.objects.filter(pk=long.pk).update(file="")
