"""What a coordinator does: start a run, stop it, take its model, or go back."""

from django.conf import settings
from django.db import IntegrityError, transaction
from django.db.models import Q, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from asr_worker import stored_models, work
from asr_worker.models import DraftingModel, TrainingRun
from asr_worker.retraining import corpus
from community.access import Actor
from community.refusals import RefusedError
from jobs.queue import Work
from recordings.models import WITHHELD, Recording

TRAIN = Work("training", "asr_worker.retraining.job.train", queue="training")


def under_way() -> QuerySet[TrainingRun]:
    return TrainingRun.objects.filter(finished_at=None)


def end(runs: QuerySet[TrainingRun], state: str, **fields: object) -> bool:
    return bool(
        runs.filter(finished_at=None).update(state=state, finished_at=timezone.now(), **fields)
    )


def withdrawn_from(run: TrainingRun) -> int:
    """Count the run's recordings that have been deleted or reported since."""
    standing = Recording.objects.exclude(state__in=WITHHELD).values_list("pk", flat=True)
    return len(set(run.recordings).difference(standing))


def start(actor: Actor, minutes: float, recipe: str) -> TrainingRun:
    """Every run starts from the operator's model, so that none inherits a voice since deleted."""
    actor.require_site_lead()
    if not corpus.usable(actor.language).exists():
        raise RefusedError(_("There are no checked recordings to learn from yet."), "empty")
    try:
        with transaction.atomic():
            run = TrainingRun.objects.create(
                language=actor.language,
                base=settings.RIMAY_ASR_MODEL,
                minutes=minutes,
                recipe=recipe,
            )
            TRAIN.enqueue(run.pk)
    except IntegrityError as error:
        raise RefusedError(_("A model is being trained already."), "busy", 409) from error
    return run


def stop(actor: Actor, run_id: int) -> None:
    actor.require_site_lead()
    end(TrainingRun.objects.filter(pk=run_id), TrainingRun.State.STOPPED)


def _others() -> QuerySet[DraftingModel]:
    return DraftingModel.objects.filter(stored_models.AVAILABLE, is_current=False)


def earlier() -> QuerySet[DraftingModel]:
    """Return the models to go back to: the one before, and the operator's."""
    replaced = work.current_model().replaced_id or 0
    return _others().filter(Q(pk=replaced) | Q(name=settings.RIMAY_ASR_MODEL))


def awaiting() -> QuerySet[DraftingModel]:
    undecided = [TrainingRun.Outcome.UNTESTED, TrainingRun.Outcome.CLOSE]
    return _others().filter(run__outcome__in=undecided)


@transaction.atomic
def use(actor: Actor, model_id: int) -> None:
    """It names the model, so that a second click does not undo the first."""
    actor.require_site_lead()
    if model := (earlier() | awaiting()).filter(pk=model_id).first():
        work.make_current(model)
    elif work.current_model().pk != model_id:
        raise RefusedError(_("That model cannot be chosen."), "model")
