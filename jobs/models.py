from datetime import timedelta

from django.db import models
from django.utils import timezone


class Job(models.Model):
    """One kind of work on one row."""

    class State(models.TextChoices):
        QUEUED = "queued"
        RUNNING = "running"
        DONE = "done"
        FAILED = "failed"

    kind = models.CharField(max_length=40)
    subject = models.BigIntegerField(help_text="The id of the row that the work is about.")
    state = models.CharField(max_length=10, choices=State, default=State.QUEUED)
    attempts = models.PositiveSmallIntegerField(default=0)
    due_at = models.DateTimeField(
        default=timezone.now,
        help_text="When the sweep takes over: the end of a lease, or of a wait for a worker.",
    )
    finished_at = models.DateTimeField(null=True, blank=True)
    error = models.TextField(blank=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["kind", "subject"], name="one_job")]
        indexes = [models.Index(fields=["state", "due_at"])]

    def __str__(self) -> str:
        return f"{self.kind} {self.subject}"


class LooseFile(models.Model):
    """A file that is being stored, and that no row names yet."""

    name = models.CharField(max_length=300)
    created_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return self.name


class Pulse(models.Model):
    """When something that should recur last happened."""

    name = models.CharField(max_length=40, primary_key=True)
    seen_at = models.DateTimeField()

    def __str__(self) -> str:
        return self.name

    @classmethod
    def note(cls, name: str) -> None:
        cls.objects.update_or_create(name=name, defaults={"seen_at": timezone.now()})

    @classmethod
    def age(cls, name: str) -> timedelta:
        pulse = cls.objects.filter(name=name).first()
        return timezone.now() - pulse.seen_at if pulse else timedelta.max
