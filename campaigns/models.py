import secrets
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from typing import Any
from zoneinfo import ZoneInfo

from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models
from django.db.models import Q
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from community.models import Account, Language, Speaker


class Skill(models.TextChoices):
    READING = "reading", _("Reading sentences")
    SPEAKING = "speaking", _("Answering questions")
    LISTENING = "listening", _("Checking recordings by ear")
    WRITING = "writing", _("Writing answers down")


VOICE_SKILLS = (Skill.READING, Skill.SPEAKING)
# These are measured in minutes of audio, and the others in clips.
TIMED_SKILLS = (Skill.SPEAKING, Skill.WRITING)

_COUNT: dict[str, Any] = {"validators": [MinValueValidator(1), MaxValueValidator(1_000_000)]}
_MONEY: dict[str, Any] = {"max_digits": 12, "decimal_places": 2}
_MONEY["validators"] = [MinValueValidator(Decimal(0))]
_GOAL: dict[str, Any] = _COUNT | {"null": True, "blank": True}
_PAY: dict[str, Any] = _MONEY | {"null": True, "blank": True}


class Campaign(models.Model):
    language = models.ForeignKey(Language, models.PROTECT)
    name = models.CharField(_("Name of the campaign"), max_length=100)
    about = models.TextField(_("What is it for? (optional)"), max_length=2000, blank=True)
    starts_on = models.DateField(_("First day"))
    ends_on = models.DateField(_("Last day"))
    time_zone = models.CharField(max_length=60)
    domains = models.TextField(
        _("Topics to cover, one on each line (optional)"), max_length=2000, blank=True
    )
    target_hours = models.PositiveIntegerField(_("Hours of accepted speech to collect"), **_COUNT)
    goal_reading = models.PositiveIntegerField(_("Sentences read"), default=200, **_GOAL)
    goal_speaking = models.PositiveIntegerField(_("Minutes of answers"), default=20, **_GOAL)
    goal_listening = models.PositiveIntegerField(_("Clips checked"), default=400, **_GOAL)
    goal_writing = models.PositiveIntegerField(_("Minutes written down"), default=15, **_GOAL)
    currency = models.CharField(_("Currency"), max_length=8, default="PEN")
    budget = models.DecimalField(_("Budget"), default=0, **_MONEY)
    pay_reading = models.DecimalField(Skill.READING.label, **_PAY)
    pay_speaking = models.DecimalField(Skill.SPEAKING.label, **_PAY)
    pay_listening = models.DecimalField(Skill.LISTENING.label, **_PAY)
    pay_writing = models.DecimalField(Skill.WRITING.label, **_PAY)
    most_per_person = models.DecimalField(_("The most for one person (optional)"), **_PAY)
    is_sample = models.BooleanField(default=False)

    def __str__(self) -> str:
        return self.name

    @property
    def zone(self) -> ZoneInfo:
        return ZoneInfo(self.time_zone)

    @property
    def today(self) -> date:
        return timezone.localdate(timezone=self.zone)

    @property
    def opens_at(self) -> datetime:
        return datetime.combine(self.starts_on, time.min, self.zone)

    @property
    def closes_at(self) -> datetime:
        return datetime.combine(self.ends_on + timedelta(days=1), time.min, self.zone)

    @property
    def has_begun(self) -> bool:
        return self.today >= self.starts_on

    @property
    def has_ended(self) -> bool:
        return self.today > self.ends_on

    @property
    def target_ms(self) -> int:
        return int(self.target_hours) * 3_600_000

    @property
    def topics(self) -> list[str]:
        return self.domains.splitlines()

    @property
    def goals(self) -> dict[Skill, int]:
        return {skill: goal for skill in Skill if (goal := getattr(self, f"goal_{skill}"))}

    @property
    def pay(self) -> dict[Skill, Decimal]:
        return {skill: pay for skill in self.goals if (pay := getattr(self, f"pay_{skill}"))}

    @property
    def partners(self) -> models.QuerySet[Backer]:
        return self.backers.filter(signs=False)

    @property
    def signatories(self) -> models.QuerySet[Backer]:
        return self.backers.filter(signs=True)


class Backer(models.Model):
    """A partner with its logo, or someone who signs the certificates, with their signature."""

    campaign = models.ForeignKey(Campaign, models.CASCADE, related_name="backers")
    signs = models.BooleanField()
    name = models.CharField(max_length=100)
    title = models.CharField(max_length=100, blank=True)
    png = models.BinaryField(default=b"")

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return self.name


class Participant(models.Model):
    """An account, or a speaker who has none. It goes only with them, or work could be paid anew."""

    class State(models.TextChoices):
        REGISTERED = "registered", _("Waiting to be confirmed")
        CONFIRMED = "confirmed", _("Confirmed")
        DECLINED = "declined", _("Not accepted")

    campaign = models.ForeignKey(Campaign, models.CASCADE, related_name="participants")
    account = models.ForeignKey(Account, models.CASCADE, null=True, blank=True, related_name="+")
    speaker = models.ForeignKey(Speaker, models.CASCADE, null=True, blank=True, related_name="+")
    name = models.CharField(_("Full name, for the certificate"), max_length=150)
    contact = models.CharField(_("Phone or e-mail (optional)"), max_length=200, blank=True)
    skills = models.JSONField(default=list)
    state = models.CharField(max_length=10, choices=State, default=State.REGISTERED)
    is_listed = models.BooleanField(default=False, help_text="On the leaderboard.")
    joined_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["campaign", "account"], name="account_joins_once"),
            models.UniqueConstraint(fields=["campaign", "speaker"], name="speaker_joins_once"),
            models.CheckConstraint(condition=Q(account=None) ^ Q(speaker=None), name="one_person"),
        ]

    def __str__(self) -> str:
        return self.name

    @property
    def is_confirmed(self) -> bool:
        return self.state == self.State.CONFIRMED

    @property
    def judges(self) -> bool:
        return needs_validator(self.skills)


def needs_validator(skills: list[str]) -> bool:
    return not set(skills) <= set(VOICE_SKILLS)


def new_token() -> str:
    return secrets.token_urlsafe(16)


class Certificate(models.Model):
    participant = models.ForeignKey(Participant, models.CASCADE, related_name="certificates")
    token = models.CharField(max_length=32, default=new_token, unique=True)
    name = models.CharField(max_length=150)
    goals = models.JSONField(help_text="Those reached. Exact counts would name a released voice.")
    issued_at = models.DateTimeField(default=timezone.now)
    revoked_at = models.DateTimeField(null=True, blank=True)

    def __str__(self) -> str:
        return f"Certificate {self.pk}"


class Voucher(models.Model):
    class State(models.TextChoices):
        ISSUED = "issued", _("Issued")
        HANDED = "handed", _("Handed over")
        CANCELLED = "cancelled", _("Cancelled")

    campaign = models.ForeignKey(Campaign, models.PROTECT, related_name="vouchers")
    participant = models.ForeignKey(
        Participant, models.SET_NULL, null=True, related_name="vouchers"
    )
    skill = models.CharField(max_length=10, choices=Skill)
    amount = models.DecimalField(**_MONEY)
    code = models.CharField(max_length=100)
    state = models.CharField(max_length=10, choices=State, default=State.ISSUED)
    issued_at = models.DateTimeField(default=timezone.now)
    handed_at = models.DateTimeField(null=True, blank=True)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["participant", "skill"], name="paid_once"),
            models.UniqueConstraint(fields=["campaign", "code"], name="one_code"),
        ]

    def __str__(self) -> str:
        return f"Voucher {self.pk}"
