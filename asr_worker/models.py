from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from asr_worker.long_recordings import models as long_recordings  # noqa: F401
from community.models import Language


class DraftingModel(models.Model):
    """A model that the site has asked for, and whether a worker has been able to load it."""

    class State(models.TextChoices):
        LOADING = "loading", _("Downloading and loading")
        READY = "ready", _("Ready")
        UNAVAILABLE = "unavailable", _("Not available")

    name = models.CharField(max_length=300, unique=True)
    version = models.CharField(max_length=24, blank=True, help_text="It follows the weights.")
    is_current = models.BooleanField(default=False)
    setting = models.CharField(
        max_length=300, blank=True, help_text="What RIMAY_ASR_MODEL was when this became current."
    )
    replaced = models.ForeignKey("self", models.SET_NULL, null=True, blank=True, related_name="+")
    files = models.JSONField(
        null=True,
        blank=True,
        help_text="For a model trained here, where each file is stored. Empty once it has expired.",
    )
    state = models.CharField(max_length=12, choices=State, default=State.LOADING)
    error = models.TextField(blank=True)
    checked_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return self.name


class TrainingRun(models.Model):
    class State(models.TextChoices):
        WAITING = "waiting", _("Waiting for a worker")
        GATHERING = "gathering", _("Gathering the recordings")
        TRAINING = "training", _("Learning")
        COMPARING = "comparing", _("Comparing it with the model in use")
        DONE = "done", _("Finished")
        FAILED = "failed", _("Failed")
        STOPPED = "stopped", _("Stopped")

    class Outcome(models.TextChoices):
        BETTER = "better", _("It made fewer mistakes, so it took over the drafts.")
        NO_BETTER = "no_better", _("It was no better, so nothing changed.")
        CLOSE = "close", _("It made fewer mistakes, but that may be chance. You decide.")
        UNTESTED = (
            "untested",
            _("There was no fair test of it against the model in use. You decide."),
        )

    language = models.ForeignKey(Language, models.PROTECT)
    base = models.CharField(max_length=300)
    recipe = models.CharField(max_length=20)
    minutes = models.FloatField()
    state = models.CharField(max_length=12, choices=State, default=State.WAITING)
    started_at = models.DateTimeField(default=timezone.now)
    finished_at = models.DateTimeField(null=True, blank=True)
    recordings = models.JSONField(default=list, blank=True, help_text="Their ids.")
    points = models.JSONField(default=list, blank=True, help_text="Its curves.")
    error = models.TextField(blank=True)
    model = models.OneToOneField(
        DraftingModel, models.PROTECT, null=True, blank=True, related_name="run"
    )
    outcome = models.CharField(max_length=12, choices=Outcome, blank=True)
    dev = models.JSONField(null=True, blank=True, help_text="Results on what neither had heard.")
    test = models.JSONField(null=True, blank=True, help_text="Results for the public benchmark.")

    class Meta:
        constraints = [
            models.UniqueConstraint(
                fields=["language"], condition=models.Q(finished_at=None), name="one_run_at_a_time"
            )
        ]

    def __str__(self) -> str:
        return self.model_name

    @property
    def model_name(self) -> str:
        return f"rimay-{self.language.code}-{self.pk}"


class Drafter(models.Model):
    """What one ASR worker last said of itself."""

    process = models.UUIDField(unique=True)
    route = models.CharField(max_length=200, help_text="How it runs the model.")
    speed = models.FloatField(help_text="Seconds of audio in a second of work.")
    seen_at = models.DateTimeField()

    def __str__(self) -> str:
        return self.route
