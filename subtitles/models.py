from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from community.models import Account, Language


class Film(models.Model):
    """Only its owner sees it, and it is no part of the corpus."""

    class State(models.TextChoices):
        WAITING = "waiting", _("Waiting for its turn")
        LOADING = "loading", _("Preparing the models")
        MAKING = "making", _("Making the subtitles")
        DONE = "done", _("Subtitled")
        FAILED = "failed", _("Failed")

    owner = models.ForeignKey(
        Account, models.SET_NULL, null=True, related_name="+", help_text="With none, it is erased."
    )
    language = models.ForeignKey(Language, models.PROTECT, related_name="+")
    title = models.CharField(max_length=200)
    file = models.FileField(max_length=200)
    sha256 = models.CharField(max_length=64)
    size = models.PositiveBigIntegerField()
    duration_ms = models.PositiveIntegerField()
    is_translated = models.BooleanField(help_text="Or else its speech is Quechua.")
    given_words = models.JSONField(null=True, blank=True, help_text="From its Spanish subtitles.")
    variety = models.CharField(max_length=100, blank=True, help_text="What its translator writes.")
    state = models.CharField(max_length=10, choices=State, default=State.WAITING)
    problem = models.CharField(max_length=20, blank=True)
    ready_ms = models.PositiveIntegerField(default=0, help_text="No new cue begins before this.")
    gives_corrections = models.BooleanField(default=False)
    created_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return self.title


class Sentence(models.Model):
    film = models.ForeignKey(Film, models.CASCADE, related_name="sentences")
    said = models.TextField()
    end_ms = models.PositiveIntegerField()

    def __str__(self) -> str:
        return self.said


class Subtitle(models.Model):
    film = models.ForeignKey(Film, models.CASCADE, related_name="subtitles")
    sentence = models.ForeignKey(
        Sentence, models.CASCADE, null=True, blank=True, related_name="subtitles"
    )
    start_ms = models.PositiveIntegerField()
    end_ms = models.PositiveIntegerField()
    text = models.TextField()
    is_approved = models.BooleanField(default=False)

    class Meta:
        ordering = ["start_ms"]
        indexes = [models.Index(fields=["film", "start_ms"])]

    def __str__(self) -> str:
        return self.text
