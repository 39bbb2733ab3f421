"""Compare a read clip with its sentence. This orders the listeners' queue, and decides nothing."""

from asr_worker import work
from asr_worker.models import DraftingModel
from recordings.models import Segment
from speech.comparing import mismatch, misread_from

_RECENT = 200


def compare(model: DraftingModel, segment: Segment, heard: str) -> None:
    apart = mismatch(segment.recording.prompt_text, heard)
    compared = Segment.objects.filter(drafted_with=model.version, text_state=Segment.Text.READ)
    recent = compared.order_by("-pk").values_list("mismatch", flat=True)[:_RECENT]
    is_suspect = apart > misread_from([each for each in recent if each is not None])
    waiting = work.waiting(model).filter(pk=segment.pk)
    waiting.update(drafted_with=model.version, mismatch=apart, is_suspect=is_suspect)
