"""The one model that an ASR worker keeps in memory."""

from dataclasses import dataclass

from django.conf import settings
from django.utils import timezone

from asr_worker import stored_models, work
from asr_worker.engine.errors import ModelError
from asr_worker.engine.loading import load_recogniser
from asr_worker.engine.recogniser import Recogniser
from asr_worker.models import DraftingModel


@dataclass
class _Held:
    name: str
    version: str
    recogniser: Recogniser


_held: _Held | None = None


def recogniser_of(model: DraftingModel) -> Recogniser | None:
    """Return the model, or record why it cannot be had: no segment is to blame for that."""
    global _held
    if _held is None or (_held.name, _held.version) != (model.name, model.version):
        _held = None  # Two might not fit in memory.
        try:
            recogniser = load_recogniser(
                stored_models.for_drafting(model), settings.RIMAY_MODEL_CACHE
            )
        except ModelError as error:
            DraftingModel.objects.filter(pk=model.pk).update(
                state=DraftingModel.State.UNAVAILABLE, error=str(error), checked_at=timezone.now()
            )
            return None
        _held = _Held(model.name, model.version, recogniser)
    return _held.recogniser


def load(model_id: int) -> None:
    """Load a model and announce its version, upon which other workers load it again."""
    current = DraftingModel.objects.filter(pk=model_id, is_current=True)
    if (model := current.first()) and (recogniser := recogniser_of(model)) and _held:
        _held.version = model.version = recogniser.version
        current.update(state=DraftingModel.State.READY, error="", version=model.version)
        work.offer_shift(model)


def load_at_start() -> None:
    """Spare the first recording the wait, and notice new weights under an old name."""
    if model := work.chosen_model():
        load(model.pk)
