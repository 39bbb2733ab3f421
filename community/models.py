import secrets
import uuid
from itertools import starmap

from django.conf import settings
from django.contrib.auth.models import AbstractUser
from django.core.validators import MaxValueValidator
from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from speech import convention
from speech.convention import Convention, Rule


class Language(models.Model):
    code = models.CharField(max_length=12, unique=True)
    name = models.CharField(_("Name of the language"), max_length=60)
    alphabet = models.CharField(
        _("Alphabet"),
        max_length=300,
        blank=True,
        help_text=_("With spaces between the letters. Those that are hard to type get a key."),
    )
    quorum = models.PositiveSmallIntegerField(
        _("Votes that decide a read clip"),
        default=2,
        choices=[(2, _("Two, as on Common Voice")), (1, _("One, for a small team"))],
        help_text=_("Releases state this number. Changing it counts every clip's votes again."),
    )
    waiting_days = models.PositiveSmallIntegerField(
        _("Days before a recording is published"),
        default=7,
        validators=[MaxValueValidator(365)],
        help_text=_("The time that a speaker has to change their mind."),
    )

    def __str__(self) -> str:
        return self.name

    @property
    def is_first(self) -> bool:
        """The speech model and the interface's wording are one for a site, and this language's."""
        return bool(self.code == settings.RIMAY_LANGUAGE)

    @property
    def special_letters(self) -> list[str]:
        return sorted(set(self.alphabet) - set(" abcdefghijklmnopqrstuvwxyz"), reverse=True)

    def convention(self, *proposed: Rule) -> Convention:
        rules = self.spelling_rules.values_list("scope", "written", "becomes")
        return Convention([*starmap(Rule, rules), *proposed], self.alphabet)


class SpellingRule(models.Model):
    class Scope(models.TextChoices):
        WORD = convention.WORD, _("A whole word")
        START = convention.START, _("The start of a word")
        END = convention.END, _("The end of a word")
        ANYWHERE = convention.ANYWHERE, _("Letters anywhere in a word")

    language = models.ForeignKey(
        Language, models.CASCADE, related_name="spelling_rules", db_index=False
    )
    scope = models.CharField(max_length=10, choices=Scope)
    written = models.CharField(max_length=60)
    becomes = models.CharField(max_length=60)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["language", "scope", "written"], name="one_rule")
        ]

    def __str__(self) -> str:
        return f"{self.written} → {self.becomes}"


class Account(AbstractUser):
    """Someone who signs in."""

    uuid = models.UUIDField(default=uuid.uuid4, unique=True, help_text="Names its data on a phone.")
    card = models.CharField(
        max_length=64, blank=True, db_index=True, help_text="The digest of its sign-in card's code."
    )

    @property
    def has_card(self) -> bool:
        return len(self.card) == 64

    def get_session_auth_hash(self) -> str:
        """Revoking or replacing a card signs out whoever has used it, as a new password does."""
        return super().get_session_auth_hash() + self.card[:16]


class Token(models.Model):
    account = models.ForeignKey(Account, models.CASCADE, related_name="tokens")
    name = models.CharField(max_length=60)
    digest = models.CharField(max_length=64, unique=True)
    stamp = models.CharField(max_length=64, help_text="Of the password and card that it ends with.")
    used_at = models.DateTimeField(null=True, blank=True)

    def __str__(self) -> str:
        return self.name


class Role(models.IntegerChoices):
    """Each role can do all that the ones before it can."""

    VOLUNTEER = 1, _("Volunteer")
    VALIDATOR = 2, _("Validator")
    COORDINATOR = 3, _("Coordinator")


class Membership(models.Model):
    """An account's role in a language, from its first visit to that language's pages."""

    account = models.ForeignKey(Account, models.CASCADE, related_name="memberships")
    language = models.ForeignKey(Language, models.CASCADE, related_name="memberships")
    role = models.PositiveSmallIntegerField(choices=Role)
    read_votes = models.IntegerField(default=0, db_default=0, help_text="It paces check items.")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["account", "language"], name="one_role")]

    def __str__(self) -> str:
        return f"{self.account}: {self.get_role_display()}"


class SetupLink(models.Model):
    """The unused link that creates a language's first coordinator."""

    language = models.OneToOneField(Language, models.CASCADE)
    token = models.CharField(max_length=64)

    def __str__(self) -> str:
        return f"Setup of {self.language}"


class Age(models.TextChoices):
    """Common Voice's values, with its spelling."""

    TEENS = "teens", _("Under 20")
    TWENTIES = "twenties", "20\u201329"
    THIRTIES = "thirties", "30\u201339"
    FORTIES = "fourties", "40\u201349"
    FIFTIES = "fifties", "50\u201359"
    SIXTIES = "sixties", "60\u201369"
    SEVENTIES = "seventies", "70\u201379"
    EIGHTIES = "eighties", "80\u201389"
    NINETIES = "nineties", _("90 or over")


class Gender(models.TextChoices):
    FEMALE = "female_feminine", _("Woman")
    MALE = "male_masculine", _("Man")
    NON_BINARY = "non-binary", _("Non-binary")
    TRANSGENDER = "transgender", _("Transgender")
    INTERSEX = "intersex", _("Intersex")


def new_client_id() -> str:
    return secrets.token_hex(32)


class Speaker(models.Model):
    """A voice: an account's own, or one that an account looks after."""

    uuid = models.UUIDField(default=uuid.uuid4, unique=True)
    client_id = models.CharField(
        max_length=128,
        default=new_client_id,
        unique=True,
        help_text="All that a release says of who this is. It is random, and shown nowhere else.",
    )
    account = models.OneToOneField(Account, models.SET_NULL, null=True, blank=True)
    carer = models.ForeignKey(
        Account, models.SET_NULL, null=True, blank=True, related_name="speakers_in_care"
    )
    name = models.CharField(max_length=100, blank=True, help_text="Seen only by the carer.")
    is_minor = models.BooleanField(default=False)
    by_ear = models.BooleanField(_("Prefers listening to reading"), default=False)
    age = models.CharField(_("Age"), max_length=10, choices=Age, blank=True)
    gender = models.CharField(_("Gender"), max_length=20, choices=Gender, blank=True)
    place = models.CharField(_("District or town"), max_length=100, blank=True)
    split = models.CharField(max_length=10, blank=True, help_text="A plan, until it is released.")
    split_is_released = models.BooleanField(default=False)
    imported_as = models.CharField(
        max_length=64, blank=True, db_index=True, help_text="A digest of their id in a corpus."
    )
    id_space = models.CharField(
        max_length=200,
        blank=True,
        help_text="For an imported speaker: the group in which one person has one id.",
    )

    def __str__(self) -> str:
        return f"Speaker {self.pk}"


class Consent(models.Model):
    speaker = models.ForeignKey(Speaker, models.CASCADE, related_name="consents")
    version = models.PositiveSmallIntegerField()
    shown_in = models.CharField(max_length=12, help_text="The language of the text that was shown.")
    given_at = models.DateTimeField(default=timezone.now)
    received_at = models.DateTimeField(default=timezone.now)
    witness = models.ForeignKey(Account, models.SET_NULL, null=True, blank=True)
    guardian = models.CharField(max_length=150, blank=True)
    spoken = models.BinaryField(
        default=b"",
        help_text="The speaker saying yes. It is no recording, so no release can hold it.",
    )

    def __str__(self) -> str:
        return f"Consent of {self.speaker}"


class Wording(models.Model):
    """A speaker's Quechua for one text of the interface."""

    original = models.TextField(help_text="The English text, as gettext knows it.")
    text = models.TextField()
    author = models.ForeignKey(Account, models.SET_NULL, null=True)
    is_approved = models.BooleanField(default=False)

    def __str__(self) -> str:
        return self.text


class HeldFile(models.Model):
    """A list whose preview a coordinator is looking at."""

    account = models.ForeignKey(Account, models.CASCADE)
    purpose = models.CharField(max_length=40)
    name = models.CharField(max_length=255)
    content = models.BinaryField()
    options = models.JSONField()
    created_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return self.name


class Event(models.Model):
    """A line of the audit log. Nothing on the site edits or removes one."""

    class Action(models.TextChoices):
        VOLUNTEER = "role.volunteer", _("Made someone a volunteer")
        VALIDATOR = "role.validator", _("Named a validator")
        COORDINATOR = "role.coordinator", _("Named a coordinator")
        SUSPENDED = "role.suspended", _("Suspended a validator")
        REINSTATED = "role.reinstated", _("Reinstated a validator")
        CARD = "role.card", _("Made a sign-in card")
        CARD_REVOKED = "role.card_revoked", _("Revoked a sign-in card")
        PASSWORD = "role.password", _("Gave a new password")
        UPHELD = "moderation.upheld", _("Removed what was reported")
        DISMISSED = "moderation.dismissed", _("Kept what was reported")
        CORRECTED = "moderation.corrected", _("Corrected a prompt")
        RETIRED = "moderation.retired", _("Retired a prompt")
        RESTORED = "moderation.restored", _("Put a prompt back")
        DEDICATED = "moderation.dedicated", _("Recorded a CC0 dedication")
        BATCH_ACCEPTED = "moderation.batch_accepted", _("Accepted a long recording")
        BATCH_DELETED = "moderation.batch_deleted", _("Deleted a long recording")
        CAMPAIGN = "campaign.saved", _("Set a campaign's dates or goals")
        CONFIRMED = "campaign.confirmed", _("Confirmed a participant")
        DECLINED = "campaign.declined", _("Turned a participant down")
        EDITED = "campaign.edited", _("Changed a participant's details")
        CERTIFIED = "campaign.certified", _("Issued a certificate")
        REVOKED = "campaign.revoked", _("Revoked a certificate")
        VOUCHER_RULES = "money.rules", _("Set the voucher rules")
        ISSUED = "money.issued", _("Issued a voucher")
        HANDED = "money.handed", _("Handed a voucher over")
        CANCELLED = "money.cancelled", _("Cancelled a voucher")

    language = models.ForeignKey(Language, models.PROTECT)
    by = models.CharField(max_length=150, help_text="A user name, which outlasts its account.")
    action = models.CharField(max_length=30, choices=Action)
    account = models.ForeignKey(Account, models.SET_NULL, null=True, blank=True, related_name="+")
    speaker = models.ForeignKey(Speaker, models.SET_NULL, null=True, blank=True, related_name="+")
    detail = models.TextField(blank=True)
    created_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return f"{self.by}: {self.action}"
