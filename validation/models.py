from statistics import fmean
from typing import Any

from django.db import models
from django.db.models import Q
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from community.models import Account, Language
from recordings.models import Kind as PromptKind
from recordings.models import Prompt, Recording, Segment
from speech.convention import Convention


class Fault(models.TextChoices):
    """Why a read clip gets a no."""

    MISREAD = "misread", _("They say other words")
    CUT = "cut", _("The start or the end is missing")
    QUIET = "quiet", _("It is too quiet")
    NOISY = "noisy", _("There is too much noise")


class Vote(models.Model):
    segment = models.ForeignKey(Segment, models.CASCADE, related_name="votes", db_index=False)
    voter = models.ForeignKey(Account, models.SET_NULL, null=True, db_index=False)
    yes = models.BooleanField()
    reason = models.CharField(max_length=20, blank=True, help_text="A no's Fault or Reason.")
    is_counted = models.BooleanField(default=True, help_text="Not once its voter is suspended.")
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["segment", "voter"], name="one_vote")]
        indexes = [models.Index(fields=["voter", "segment", "yes", "is_counted", "created_at"])]

    def __str__(self) -> str:
        return f"{'Yes' if self.yes else 'No'} to segment {self.segment_id}"


class Check(models.Model):
    """A valid read clip that one listener got with the wrong sentence. Its vote decides nothing."""

    segment = models.ForeignKey(Segment, models.CASCADE, related_name="checks", db_index=False)
    listener = models.ForeignKey(Account, models.CASCADE, related_name="checks")
    shown = models.ForeignKey(Prompt, models.CASCADE, related_name="+")
    yes = models.BooleanField(null=True, blank=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["segment", "listener"], name="one_check")]

    def __str__(self) -> str:
        return f"Check on segment {self.segment_id}"


class Reason(models.TextChoices):
    PRIVATE = "private", _("It says something private, such as a name or a phone number")
    OTHER_LANGUAGE = "different-language", _("It is in another language")
    OFFENSIVE = "offensive-language", _("It is offensive")
    SPELLING = "grammar-or-spelling", _("It has a spelling or grammar mistake")
    DIFFICULT = "difficult-pronounce", _("It is hard to pronounce")
    OTHER = "other", _("Something else")


PROMPT_REASONS = [
    Reason.SPELLING,
    Reason.DIFFICULT,
    Reason.OTHER_LANGUAGE,
    Reason.OFFENSIVE,
    Reason.OTHER,
]
LISTENER_REASONS = [Reason.PRIVATE, Reason.OTHER_LANGUAGE, Reason.OFFENSIVE, Reason.OTHER]


class Report(models.Model):
    """An objection to a prompt or to a recording, for a coordinator to decide."""

    class State(models.TextChoices):
        OPEN = "open"
        DISMISSED = "dismissed"
        UPHELD = "upheld"

    prompt = models.ForeignKey(
        Prompt, models.CASCADE, null=True, blank=True, related_name="reports"
    )
    recording = models.ForeignKey(
        Recording, models.CASCADE, null=True, blank=True, related_name="reports"
    )
    segment = models.ForeignKey(Segment, models.SET_NULL, null=True, blank=True)
    reporter = models.ForeignKey(Account, models.SET_NULL, null=True, related_name="+")
    reason = models.CharField(max_length=20, choices=Reason)
    state = models.CharField(max_length=10, choices=State, default=State.OPEN, db_index=True)
    created_at = models.DateTimeField(default=timezone.now)
    decided_by = models.ForeignKey(
        Account, models.SET_NULL, null=True, blank=True, related_name="+"
    )

    class Meta:
        constraints = [
            models.CheckConstraint(
                condition=Q(prompt=None) ^ Q(recording=None), name="report_has_one_subject"
            )
        ]

    def __str__(self) -> str:
        return f"Report {self.pk}"


class Proposal(models.Model):
    """A sentence or a question that its author gives under CC0."""

    class State(models.TextChoices):
        OPEN = "open", _("Waiting for review")
        ACCEPTED = "accepted", _("Accepted")
        REJECTED = "rejected", _("Not accepted")

    language = models.ForeignKey(Language, models.PROTECT, db_index=False)
    kind = models.CharField(max_length=10, choices=PromptKind)
    text = models.TextField()
    key = models.CharField(max_length=64)
    domain = models.CharField(max_length=200, blank=True)
    translates = models.ForeignKey(Prompt, models.CASCADE, null=True, blank=True, related_name="+")
    author = models.ForeignKey(Account, models.SET_NULL, null=True, related_name="+")
    state = models.CharField(max_length=10, choices=State, default=State.OPEN)
    reviewer = models.ForeignKey(Account, models.SET_NULL, null=True, blank=True, related_name="+")
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["language", "kind", "key"], name="one_proposal")
        ]

    def __str__(self) -> str:
        return self.text


class Transcript(models.Model):
    """One revision of a segment's text. It is never edited."""

    class Kind(models.TextChoices):
        SILVER = "silver", "A model's draft"
        PROPOSED = "proposed", "A person's text, not yet reviewed"
        GOLD = "gold", "A person's text as a second person approved or edited it"

    segment = models.ForeignKey(Segment, models.CASCADE, related_name="transcripts")
    kind = models.CharField(max_length=10, choices=Kind)
    text = models.TextField(blank=True)
    author = models.ForeignKey(Account, models.SET_NULL, null=True, blank=True)
    based_on = models.ForeignKey(
        "self",
        models.SET_NULL,
        null=True,
        blank=True,
        help_text="The revision that its writer saw.",
    )
    is_from_draft = models.BooleanField(
        default=False, help_text="Some writer of it saw a draft, so no model may be scored on it."
    )
    is_imported = models.BooleanField(default=False)
    model = models.CharField(max_length=300, blank=True)
    confidence = models.FloatField(null=True, blank=True)
    words = models.JSONField(
        default=list,
        blank=True,
        help_text="Silver only: text, start_ms, end_ms and confidence, timed from the recording.",
    )
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [
            models.CheckConstraint(
                condition=Q(kind="silver") ^ Q(model=""), name="only_silver_names_a_model"
            )
        ]
        indexes = [models.Index(fields=["id"], condition=~Q(kind="silver"), name="by_people")]

    def __str__(self) -> str:
        return self.text


class Unsent(models.Model):
    """A text as far as one person has typed it."""

    segment = models.ForeignKey(Segment, models.CASCADE, related_name="unsent", db_index=False)
    author = models.ForeignKey(Account, models.CASCADE, related_name="+")
    text = models.TextField(blank=True)
    based_on = models.ForeignKey(Transcript, models.CASCADE, null=True, blank=True)
    saved_at = models.DateTimeField(auto_now=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["segment", "author"], name="one_unsent")]

    def __str__(self) -> str:
        return self.text


def mean_confidence(words: list[dict[str, Any]]) -> float | None:
    return round(fmean(word["confidence"] for word in words), 3) if words else None


def respelled_words(words: list[dict[str, Any]], convention: Convention) -> list[dict[str, Any]]:
    """A draft is stored as its model wrote it, so that a spelling rule can be taken back."""
    return [word | {"text": convention.respell(word["text"])} for word in words]
