"""Take in a recording: decode it, keep the original, and cut it into segments."""

import hashlib
from typing import IO, cast
from uuid import UUID

from django.core.files import File
from django.db import IntegrityError
from django.db.models import F, Q, QuerySet
from django.utils.translation import gettext as _

from community import prepared
from community.access import Actor
from community.consent import has_consented
from community.limits import require_quota
from community.models import Speaker
from community.refusals import RefusedError
from jobs import files
from recordings.models import Kind, Outline, Prompt, Recording, Segment, Tombstone
from recordings.tasks import ENCODE
from speech import takes
from speech.errors import InputError
from speech.pauses import LONGEST_PIECE_MS

LONGEST_MS: dict[str, int] = {Kind.SENTENCE: LONGEST_PIECE_MS, Kind.QUESTION: 60 * 60_000}
# An hour of 48 kHz stereo WAV is 660 MB.
LARGEST_UPLOAD = 1024**3
# A field worker who is back from a fortnight with no signal.
_TAKES_A_DAY, _MS_A_DAY, _BYTES_A_DAY = 10_000, 40 * 3_600_000, 4 * 1024**3


def measure(upload: IO[bytes], kind: str, mp3: IO[bytes] | None = None) -> takes.Take:
    try:
        return takes.measure(upload, LONGEST_MS[kind], mp3)
    except InputError as error:
        reasons = {
            "broken": _("This recording is damaged or is not audio. Please record it again."),
            "silent": _("We could not hear a voice. Speak closer to the microphone and try again."),
            "too_long": (
                _("A sentence can last 30 seconds at most. Please record it again.")
                if kind == Kind.SENTENCE
                else _("An answer can last 60 minutes at most. Please send it in parts.")
            ),
        }
        raise RefusedError(reasons[error.code], error.code, 422) from error


@prepared.rows
def _deleted(uuid: UUID, sha256: str) -> QuerySet[Tombstone]:
    return Tombstone.objects.filter(Q(uuid=uuid) | Q(sha256=sha256) | Q(mp3_sha256=sha256))


@prepared.rows
def _earlier(uuid: UUID, speaker: Speaker, sha256: str) -> QuerySet[Recording]:
    return Recording.objects.filter(Q(uuid=uuid) | Q(speaker=speaker, sha256=sha256))


@prepared.update
def _count_take(prompt_id: int) -> prepared.Change:
    return Prompt.objects.filter(pk=prompt_id), {"takes": F("takes") + 1}


def already_stored(uuid: UUID, speaker: Speaker, prompt: Prompt, sha256: str) -> Recording | None:
    if _deleted(uuid, sha256):
        raise RefusedError(
            _("This recording was deleted, and cannot be sent again."), "deleted", 410
        )
    found = None
    for found in _earlier(uuid, speaker, sha256):
        if (found.speaker_id, found.sha256) != (speaker.pk, sha256):
            raise RefusedError(_("Another recording has this id."), "id_taken", 409)
        if found.prompt_id != prompt.pk:
            message = _("This same audio was already sent for another prompt.")
            raise RefusedError(message, "duplicate", 409)
    return found


def _save(recording: Recording, take: takes.Take, upload: File) -> None:
    text = Segment.Text.READ if recording.kind == Kind.SENTENCE else Segment.Text.MISSING
    wanted = f"originals/{recording.uuid.hex[:2]}/{recording.uuid}.{take.ending}"
    with files.saved(wanted, upload) as recording.original:
        recording.save()
        Segment.objects.bulk_create(
            Segment(recording=recording, start_ms=start, end_ms=end, text_state=text)
            for start, end in take.spans
        )
        answer_ms = take.duration_ms if recording.kind == Kind.QUESTION else None
        Outline.objects.create(recording=recording, levels=take.outline, answer_ms=answer_ms)
        _count_take(recording.prompt_id or 0)
        ENCODE.enqueue(recording.pk)


def store_take(
    actor: Actor,
    uuid: UUID,
    speaker: Speaker,
    prompt: Prompt,
    upload: File,
    elapsed_ms: int = 0,
    is_repeated: bool = False,
) -> tuple[Recording, bool]:
    """Return the recording, and whether it is new. Sending a take again stores nothing more."""
    if not has_consented(speaker):
        raise RefusedError(_("The speaker has not given consent yet."), "no_consent", 403)
    digest = hashlib.sha256()
    for chunk in upload.chunks():
        digest.update(chunk)
    sha256 = digest.hexdigest()
    if earlier := already_stored(uuid, speaker, prompt, sha256):
        return earlier, False

    own = Recording.objects.filter(taken_by=actor.account)
    require_quota(actor, own, "created_at", _TAKES_A_DAY, duration_ms=_MS_A_DAY, size=_BYTES_A_DAY)
    take = measure(cast(IO[bytes], upload.file), prompt.kind)
    # Some phones encode at the wrong rate, and the take plays at double or half speed.
    if elapsed_ms and abs(take.duration_ms - elapsed_ms) > 700 + 0.25 * elapsed_ms:
        message = _("This take seems to play at the wrong speed, or has gaps. Please listen to it.")
        raise RefusedError(message, "wrong_speed", 422)
    recording = Recording(
        uuid=uuid,
        language=actor.language,
        kind=prompt.kind,
        speaker=speaker,
        taken_by=actor.account,
        prompt=prompt,
        prompt_text=prompt.text,
        is_repeated=is_repeated and prompt.kind == Kind.SENTENCE,
        size=upload.size,
        sha256=sha256,
        duration_ms=take.duration_ms,
        voice_db=take.voice_db,
        peak=take.peak,
    )
    try:
        _save(recording, take, upload)
    except IntegrityError:
        # A retry of this take won the race.
        if earlier := already_stored(uuid, speaker, prompt, sha256):
            return earlier, False
        raise
    return recording, True
