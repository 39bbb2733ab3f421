from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from community.models import Account, Language
from recordings.models import Recording, Source


class LongRecording(models.Model):
    class State(models.TextChoices):
        WAITING = "waiting", _("Waiting for a worker")
        ALIGNING = "aligning", _("Finding the lines")
        CHECKING = "checking", _("Waiting for listeners")
        ACCEPTED = "accepted", _("Accepted")
        FAILED = "failed", _("Failed")

    language = models.ForeignKey(Language, models.PROTECT)
    source = models.OneToOneField(Source, models.PROTECT)
    speakers = models.JSONField(help_text="Their names, which are never published.")
    work = models.CharField(max_length=100, blank=True, help_text="It begins its verses' keys.")
    file = models.FileField(max_length=200, blank=True, help_text="Empty once it is erased.")
    sha256 = models.CharField(max_length=64, unique=True)
    duration_ms = models.PositiveIntegerField()
    heard_ms = models.PositiveIntegerField(default=0)
    has_text = models.BooleanField()
    state = models.CharField(max_length=10, choices=State, default=State.WAITING)
    model = models.CharField(max_length=300, blank=True)
    error = models.TextField(blank=True)
    created_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return self.source.name


class Line(models.Model):
    """A line of a long recording's text or, where it has none, a stretch between pauses."""

    class Status(models.TextChoices):
        ACCEPTED = "accepted", _("Verified by the model")
        DOUBTFUL = "doubtful", _("Doubtful")
        MISSING = "missing", _("Not found")
        DRAFT = "draft", _("With no text")

    of = models.ForeignKey(LongRecording, models.CASCADE, related_name="lines")
    text = models.TextField(blank=True)
    key = models.CharField(max_length=100, blank=True)
    speaker = models.CharField(max_length=100, blank=True)
    status = models.CharField(max_length=10, choices=Status, default=Status.MISSING)
    start_ms = models.PositiveIntegerField(default=0)
    end_ms = models.PositiveIntegerField(default=0)
    cer = models.FloatField(null=True, blank=True)
    uwer = models.FloatField(null=True, blank=True)
    is_to_hear = models.BooleanField(default=False, help_text="It is doubtful, or in the sample.")
    is_right = models.BooleanField(null=True, blank=True, help_text="What its listener said.")
    was_mended = models.BooleanField(default=False)
    listener = models.ForeignKey(Account, models.SET_NULL, null=True, blank=True, related_name="+")
    is_cut = models.BooleanField(default=False)
    clip = models.OneToOneField(Recording, models.SET_NULL, null=True, blank=True, related_name="+")

    def __str__(self) -> str:
        return self.text


class Excerpt(models.Model):
    """A line with some seconds around it, for as long as a listener may need it."""

    line = models.OneToOneField(Line, models.CASCADE, primary_key=True)
    start_ms = models.PositiveIntegerField()
    end_ms = models.PositiveIntegerField()
    mp3 = models.BinaryField()

    def __str__(self) -> str:
        return f"Excerpt of line {self.pk}"
