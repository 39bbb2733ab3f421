from django.db import models
from django.utils import timezone

from community.models import Language
from recordings.models import Recording


class Release(models.Model):
    """A finished release. Its row is written last, so a half-built one is never seen."""

    language = models.ForeignKey(Language, models.PROTECT, db_index=False)
    number = models.PositiveIntegerField()
    created_at = models.DateTimeField(default=timezone.now)
    fingerprint = models.CharField(max_length=64, help_text="Equal for equal content.")
    statistics = models.JSONField()
    recordings = models.ManyToManyField(Recording, related_name="releases")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["language", "number"], name="one_release")]

    def __str__(self) -> str:
        return f"Release {self.number}"


class ReleaseFile(models.Model):
    release = models.ForeignKey(Release, models.CASCADE, related_name="files")
    name = models.CharField(max_length=200)
    content = models.CharField(
        max_length=20, help_text="What it holds: a recording's kind, or sums."
    )
    file = models.FileField(max_length=300)
    size = models.BigIntegerField()
    sha256 = models.CharField(max_length=64)

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return self.name
