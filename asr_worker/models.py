from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _


class DraftingModel(models.Model):
    """A model that the site has asked for, and whether a worker has been able to load it."""

    class State(models.TextChoices):
        LOADING = "loading", _("Downloading and loading")
        READY = "ready", _("Ready")
        UNAVAILABLE = "unavailable", _("Not available")

    name = models.CharField(max_length=300, unique=True)
    version = models.CharField(max_length=24, blank=True, help_text="It follows the weights.")
    is_current = models.BooleanField(default=False)
    state = models.CharField(max_length=12, choices=State, default=State.LOADING)
    error = models.TextField(blank=True)
    checked_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return self.name


class Drafter(models.Model):
    """What one ASR worker last said of itself."""

    process = models.UUIDField(unique=True)
    route = models.CharField(max_length=200, help_text="How it runs the model.")
    speed = models.FloatField(help_text="Seconds of audio in a second of work.")
    seen_at = models.DateTimeField()

    def __str__(self) -> str:
        return self.route
