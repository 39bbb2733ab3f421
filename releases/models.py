from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from community.models import Language
from recordings.models import Recording
from releases.manifest import Edition


class Release(models.Model):
    """A finished release. Its row is written last, so a half-built one is never seen."""

    language = models.ForeignKey(Language, models.PROTECT, db_index=False)
    number = models.PositiveIntegerField()
    correction = models.PositiveIntegerField(default=0, help_text="Times it has lost a recording.")
    name = models.CharField(_("Name"), max_length=80, blank=True)
    created_at = models.DateTimeField(default=timezone.now)
    day = models.DateField(help_text="That of its newest recording or transcript.")
    language_name = models.CharField(max_length=60)
    quorum = models.PositiveSmallIntegerField()
    fingerprint = models.CharField(max_length=64, help_text="Equal for equal content.")
    statistics = models.JSONField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["language", "number"], name="one_release")]

    def __str__(self) -> str:
        return f"Release {self.version}"

    @property
    def version(self) -> str:
        return f"{self.number}.{self.correction}"

    @property
    def edition(self) -> Edition:
        return Edition(self.language.code, self.language_name, self.version, self.day, self.quorum)

    @property
    def public_files(self) -> list[ReleaseFile]:
        return [file for file in self.files.all() if file.content != ReleaseFile.Content.MANIFEST]


class Member(models.Model):
    """A recording in a release. Deleting it leaves a gap, which withholds the release."""

    release = models.ForeignKey(Release, models.CASCADE, related_name="members")
    recording = models.ForeignKey(Recording, models.SET_NULL, null=True, db_index=False)
    redactions = models.PositiveIntegerField(default=0, help_text="The recording's, at the time.")

    class Meta:
        indexes = [models.Index(fields=["recording", "release"])]

    def __str__(self) -> str:
        return f"Recording {self.recording_id} in release {self.release_id}"


class ReleaseFile(models.Model):
    class Content(models.TextChoices):
        READ = "sentence"
        SPONTANEOUS = "question"
        PARQUET = "parquet"
        LHOTSE = "lhotse"
        TRANSCRIPTS = "transcripts"
        PAIRS = "pairs"
        DATASHEET = "datasheet"
        CROISSANT = "croissant"
        SUMS = "sums"
        MANIFEST = "manifest", "Never served"

    release = models.ForeignKey(Release, models.CASCADE, related_name="files")
    name = models.CharField(max_length=200)
    content = models.CharField(max_length=20, choices=Content)
    file = models.FileField(max_length=300)
    size = models.BigIntegerField()
    sha256 = models.CharField(max_length=64)

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return self.name
