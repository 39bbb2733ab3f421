from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _


class DraftingModel(models.Model):
    """Whether the ASR worker has been able to load a model."""

    class State(models.TextChoices):
        LOADING = "loading", _("Downloading and loading")
        READY = "ready", _("Ready")
        UNAVAILABLE = "unavailable", _("Not available")

    name = models.CharField(max_length=300, unique=True)
    state = models.CharField(max_length=12, choices=State, default=State.LOADING)
    error = models.TextField(blank=True)
    checked_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return self.name
