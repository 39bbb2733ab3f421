from django.db import models
from django.db.models import Q
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from community.models import Account, Language, Speaker


class Kind(models.TextChoices):
    """What a prompt asks for, and so whether a recording is read or spontaneous speech."""

    SENTENCE = "sentence", _("Sentences to read")
    QUESTION = "question", _("Questions to answer")


class Prompt(models.Model):
    language = models.ForeignKey(Language, models.PROTECT, db_index=False)
    kind = models.CharField(max_length=10, choices=Kind)
    text = models.TextField()
    key = models.CharField(max_length=64, help_text="Equal for two sentences that are the same.")
    domain = models.CharField(max_length=200, blank=True)
    source = models.CharField(max_length=200, blank=True)
    is_retired = models.BooleanField(default=False)
    is_listed = models.BooleanField(
        default=True, help_text="False for one that only came with imported recordings."
    )
    split = models.CharField(
        max_length=10, blank=True, help_text="For a sentence: reserved, until it is released."
    )
    split_is_released = models.BooleanField(default=False)
    takes = models.PositiveIntegerField(default=0, help_text="Its recordings, less those refused.")
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["language", "kind", "key"], name="one_prompt")
        ]
        indexes = [models.Index(fields=["language", "kind", "split", "takes", "key"])]

    def __str__(self) -> str:
        return self.text


class SharedKey(models.Model):
    """Its sentences say the same in several languages. Its questions ask for that to be said."""

    name = models.CharField(max_length=200, unique=True)
    prompts = models.ManyToManyField(Prompt, related_name="shared_keys")
    split = models.CharField(max_length=10, blank=True, help_text="Set by its first release.")

    def __str__(self) -> str:
        return self.name


class Skip(models.Model):
    """A prompt that a speaker passed over. It is offered to them again only after all others."""

    speaker = models.ForeignKey(Speaker, models.CASCADE, db_index=False)
    prompt = models.ForeignKey(Prompt, models.CASCADE)
    skipped_at = models.DateTimeField(auto_now=True)
    reported = models.BooleanField(default=False, help_text="If so, it is never offered again.")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["speaker", "prompt"], name="one_skip")]

    def __str__(self) -> str:
        return f"{self.speaker} skipped prompt {self.prompt_id}"


class Spoken(models.Model):
    """A coordinator saying a prompt, the consent or a screen's instructions. Never released."""

    language = models.ForeignKey(Language, models.CASCADE)
    prompt = models.OneToOneField(Prompt, models.CASCADE, null=True, blank=True)
    screen = models.CharField(max_length=40, blank=True, db_index=True)
    voice = models.ForeignKey(Account, models.CASCADE)
    mp3 = models.BinaryField()

    def __str__(self) -> str:
        return f"Spoken version of {self.screen or self.prompt_id}"


class Piece(models.Model):
    """Part of a long take that is still on its way."""

    account = models.ForeignKey(Account, models.CASCADE, db_index=False)
    take = models.UUIDField()
    start = models.BigIntegerField()
    end = models.BigIntegerField()
    created_at = models.DateTimeField(default=timezone.now, db_index=True)
    content = models.BinaryField()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["account", "take", "start"], name="one_piece")
        ]

    def __str__(self) -> str:
        return f"Bytes {self.start} to {self.end} of {self.take}"


CC0 = "CC0 1.0"


class Source(models.Model):
    """Where imported recordings came from, and whether they may be published again."""

    name = models.CharField(max_length=200)
    is_redistributable = models.BooleanField()
    rights_holder = models.CharField(max_length=200, blank=True, help_text="Of a long recording.")
    licence = models.CharField(max_length=200, blank=True)
    dedication = models.TextField(blank=True, help_text="Who gave it under CC0, and when.")

    def __str__(self) -> str:
        return self.name


class Recording(models.Model):
    class State(models.TextChoices):
        OPEN = "open", _("Waiting for listeners")
        ACCEPTED = "accepted", _("Accepted")
        REJECTED = "rejected", _("Not accepted")
        REPORTED = "reported", _("Held for a coordinator")
        REMOVED = "removed", _("Removed")

    uuid = models.UUIDField(unique=True, help_text="Made on the phone, so a retry is harmless.")
    language = models.ForeignKey(Language, models.PROTECT, db_index=False)
    kind = models.CharField(max_length=10, choices=Kind)
    speaker = models.ForeignKey(Speaker, models.PROTECT, related_name="recordings", db_index=False)
    taken_by = models.ForeignKey(Account, models.SET_NULL, null=True, blank=True, db_index=False)
    prompt = models.ForeignKey(
        Prompt, models.PROTECT, null=True, blank=True, related_name="recordings"
    )
    prompt_text = models.TextField(blank=True, help_text="The prompt as it was shown.")
    is_repeated = models.BooleanField(
        default=False,
        help_text="The speaker heard the sentence and said it after, without reading.",
    )
    original = models.FileField(max_length=200, help_text="The upload, untouched.")
    sha256 = models.CharField(max_length=64, db_index=True)
    size = models.PositiveIntegerField(default=0, help_text="Of an upload, for its sender's quota.")
    mp3 = models.FileField(max_length=200, blank=True, help_text="Empty until a worker makes it.")
    mp3_sha256 = models.CharField(max_length=64, blank=True, db_index=True)
    source = models.ForeignKey(
        Source, models.PROTECT, null=True, blank=True, help_text="Empty if it was recorded here."
    )
    imported_name = models.CharField(max_length=300, blank=True)
    imported_text = models.TextField(
        blank=True, help_text="An imported transcript that spans several segments."
    )
    duration_ms = models.PositiveIntegerField()
    voice_db = models.FloatField()
    peak = models.FloatField()
    state = models.CharField(max_length=10, choices=State, default=State.OPEN)
    is_copy = models.BooleanField(default=False, help_text="Of earlier audio, so it earns nothing.")
    is_machine_verified = models.BooleanField(default=False, help_text="And heard by nobody.")
    redactions = models.PositiveIntegerField(
        default=0, help_text="How often its private spans have changed."
    )
    created_at = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["speaker", "sha256"], name="one_take")]
        indexes = [
            models.Index(fields=["speaker", "prompt", "state"]),
            models.Index(fields=["taken_by", "created_at"]),
            models.Index(fields=["language", "state", "kind", "speaker", "duration_ms"]),
            models.Index(fields=["redactions"], condition=Q(redactions__gt=0), name="redacted"),
            # All that a campaign counts, so that it reads no row.
            models.Index(
                fields=[
                    *("language", "speaker", "kind", "state", "created_at", "duration_ms"),
                    *("prompt", "source", "is_copy"),
                ],
                condition=Q(source=None, is_copy=False),
                name="contributed",
            ),
        ]

    def __str__(self) -> str:
        return f"Recording {self.pk}"

    @property
    def public_name(self) -> str:
        if self.source and not self.source.is_redistributable:
            return self.imported_name
        return clip_name(self.language.code, self.kind, self.pk)


# Far above Common Voice's numbers: its answers are named as ours are, and people pool the two.
FIRST_PUBLIC_NUMBER = 900_000_000


def clip_name(code: str, kind: str, number: int) -> str:
    """Return a recording's file name in releases."""
    if kind == Kind.SENTENCE:
        return f"rimay_{code}_{FIRST_PUBLIC_NUMBER + number}.mp3"
    return f"spontaneous-speech-{code}-{FIRST_PUBLIC_NUMBER + number}.mp3"


class Outline(models.Model):
    """What tells that a later upload is this recording again."""

    recording = models.OneToOneField(Recording, models.CASCADE, primary_key=True)
    levels = models.BinaryField()
    answer_ms = models.PositiveIntegerField(null=True, db_index=True, help_text="None if read.")

    def __str__(self) -> str:
        return f"Outline of recording {self.pk}"


class PrivateSpan(models.Model):
    """A name or a number in an answer, which no release may hold."""

    recording = models.ForeignKey(Recording, models.CASCADE, related_name="private_spans")
    start_ms = models.PositiveIntegerField()
    end_ms = models.PositiveIntegerField()
    marked_by = models.ForeignKey(Account, models.SET_NULL, null=True, related_name="+")
    created_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return f"{self.start_ms} to {self.end_ms} ms of recording {self.recording_id}"


class SilencedCopy(models.Model):
    """A recording's MP3 without the spans that were private after so many redactions."""

    recording = models.ForeignKey(
        Recording, models.CASCADE, related_name="silenced_copies", db_index=False
    )
    redactions = models.PositiveIntegerField()
    mp3 = models.FileField(max_length=200)
    sha256 = models.CharField(max_length=64, db_index=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["recording", "redactions"], name="one_copy")]

    def __str__(self) -> str:
        return str(self.mp3)


class Tombstone(models.Model):
    """What is left of a deleted recording: enough to refuse it if it is ever sent again."""

    uuid = models.UUIDField(unique=True)
    language = models.ForeignKey(Language, models.PROTECT)
    sha256 = models.CharField(max_length=64, db_index=True)
    mp3_sha256 = models.CharField(max_length=64, blank=True, db_index=True)
    public_name = models.CharField(max_length=300)
    deleted_at = models.DateTimeField(default=timezone.now)
    files = models.JSONField(default=list, blank=True, help_text="Those not yet erased.")

    def __str__(self) -> str:
        return self.public_name


# Recordings that queues offer, and those that no longer count as a take of their prompt.
IN_USE = (Recording.State.OPEN, Recording.State.ACCEPTED)
DISCARDED = (Recording.State.REJECTED, Recording.State.REMOVED)
# Those that a report keeps from validators and releases.
WITHHELD = (Recording.State.REPORTED, Recording.State.REMOVED)


class _Unretired(models.Manager["Segment"]):
    def get_queryset(self) -> models.QuerySet[Segment]:
        return super().get_queryset().exclude(text_state=Segment.Text.RETIRED)


class Segment(models.Model):
    """At most 30 s of a recording: the unit of listening, transcription and recognition."""

    class Verdict(models.TextChoices):
        OPEN = "open"
        ACCEPTED = "accepted"
        REJECTED = "rejected"

    class Text(models.TextChoices):
        READ = "read", "A read sentence, which needs no transcript"
        MISSING = "missing"
        PROPOSED = "proposed"
        GOLD = "gold"
        WHOLE = "whole", "Part of an imported gold transcript of the whole recording"
        RETIRED = "retired", "Split or merged, and kept for its votes and revisions"

    recording = models.ForeignKey(Recording, models.CASCADE, related_name="segments")
    start_ms = models.PositiveIntegerField()
    end_ms = models.PositiveIntegerField()
    up_votes = models.PositiveSmallIntegerField(default=0)
    down_votes = models.PositiveSmallIntegerField(default=0)
    verdict = models.CharField(max_length=10, choices=Verdict, default=Verdict.OPEN)
    text_state = models.CharField(max_length=10, choices=Text)
    drafted_with = models.CharField(max_length=300, blank=True, help_text="The latest model.")
    mismatch = models.FloatField(
        null=True, blank=True, help_text="How far what that model hears is from a read sentence."
    )
    is_suspect = models.BooleanField(default=False, help_text="If so, it was probably misread.")
    last_voter = models.BigIntegerField(
        default=0, help_text="An account that has voted, so that its queue skips this unread."
    )
    held_by = models.ForeignKey(Account, models.SET_NULL, null=True, blank=True)
    held_until = models.DateTimeField(null=True, blank=True)

    objects = _Unretired()
    with_retired = models.Manager()  # noqa: DJ012 (ruff takes the line above for a field)

    class Meta:
        indexes = [
            models.Index(fields=["text_state", "verdict", "id"]),
            models.Index(fields=["drafted_with", "text_state", "id"]),
            models.Index(
                fields=["verdict", "is_suspect", "up_votes", "down_votes", "id", "last_voter"]
            ),
        ]

    def __str__(self) -> str:
        return f"Segment {self.pk}"

    @property
    def duration_ms(self) -> int:
        return self.end_ms - self.start_ms
