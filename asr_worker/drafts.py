"""The ASR worker's jobs: load the model, and write silver transcripts."""

from dataclasses import asdict, replace
from functools import lru_cache
from pathlib import Path
from statistics import fmean
from typing import TYPE_CHECKING

from django.conf import settings
from django.db import transaction
from django.utils import timezone

from asr_worker import work
from asr_worker.engine.errors import ModelError
from asr_worker.engine.loading import load_recogniser
from asr_worker.engine.words import sentence
from asr_worker.models import DraftingModel
from speech.audio import read_span
from validation.models import Transcript

if TYPE_CHECKING:
    from asr_worker.engine.ctc import Recogniser


@lru_cache(maxsize=1)
def _loaded(name: str) -> "Recogniser":
    return load_recogniser(name, settings.RIMAY_MODEL_CACHE)


def _recogniser(model: DraftingModel) -> "Recogniser | None":
    """Return the model, or record why it cannot be had: no segment is to blame for that."""
    try:
        return _loaded(model.name)
    except ModelError as error:
        model.state, model.error = DraftingModel.State.UNAVAILABLE, str(error)
        model.checked_at = timezone.now()
        model.save()
        return None


def load_model(model_id: int) -> None:
    model = DraftingModel.objects.get(pk=model_id)
    if _recogniser(model):
        model.state, model.error = DraftingModel.State.READY, ""
        model.save()


def public_name(name: str) -> str:
    """Return a model's name without the folders above it: they may name the operator."""
    path = Path(name).expanduser()
    return path.resolve().name if path.exists() else name


def draft_segment(segment_id: int) -> None:
    lacking = work.undrafted().filter(pk=segment_id)
    segment, model = lacking.select_related("recording").first(), work.current_model()
    if segment is None or (recogniser := _recogniser(model)) is None:
        return
    with segment.recording.mp3.open("rb") as mp3:
        samples = read_span(mp3.file, segment.start_ms, segment.end_ms)
    offset = segment.start_ms
    words = [
        replace(word, start_ms=offset + word.start_ms, end_ms=offset + word.end_ms)
        for word in recogniser.recognise(samples)
    ]
    with transaction.atomic():
        if lacking.update(drafted_with=model.name):
            segment.transcripts.create(
                kind=Transcript.Kind.SILVER,
                text=sentence(words),
                model=public_name(model.name),
                words=[asdict(word) for word in words],
                confidence=round(fmean(word.confidence for word in words), 3) if words else None,
            )
    work.find_work()
