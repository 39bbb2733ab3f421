"""What a coordinator does with a long recording: upload, dedicate, accept and delete it."""

import hashlib
from typing import IO, cast

from django.core.files import File
from django.db import IntegrityError, transaction
from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from django.utils.translation import gettext as _

from asr_worker.engine import long_audio
from asr_worker.long_recordings import checking, work
from asr_worker.long_recordings.models import Line, LongRecording
from community import audit
from community.access import Actor
from community.models import Role
from community.previews import flaw, unreadable
from community.refusals import RefusedError
from jobs import files
from recordings.deletion import delete_recordings
from recordings.models import CC0, Recording, Source
from speech import audio
from speech.alignment import texts
from speech.errors import InputError

# Six hours of 48 kHz stereo WAV are 4.1 GB, and of a phone's video far more.
LARGEST_UPLOAD = 8 * 1024**3
State = LongRecording.State


def of(actor: Actor) -> QuerySet[LongRecording]:
    actor.require(Role.COORDINATOR)
    return LongRecording.objects.filter(language=actor.language).select_related("source")


def read_text(text: File, speakers: list[str]) -> list[texts.Line]:
    too_long = _("A text can have a million characters, and 5,000 in one line. Divide it.")
    if text.size > texts.LARGEST_TEXT:
        raise RefusedError(too_long, "too_large")
    try:
        lines = texts.read_lines(text.read(), text.name or "", speakers)
    except InputError as error:
        reasons = {
            "too_large": too_long,
            "empty": _("There is no text in it."),
            "ragged": _("Line %(line)s has more cells than the header.")
            % ({"line": 0} | error.details),
            "no_header": _(
                "It has several columns. Add a first row that says “text” above the right one."
            ),
        }
        if error.code in reasons:
            raise RefusedError(reasons[error.code], error.code) from error
        raise unreadable(error) from error
    for line in lines:
        if any(map(str.isalpha, line.text)) and (problem := flaw(line.text, texts.LONGEST_LINE)):
            raise RefusedError(f"{line.text[:60]}: {problem}", "flawed")
    return lines


def measured(sound: IO[bytes]) -> tuple[int, str, str]:
    """Return an upload's length, usual ending and checksum."""
    try:
        length, ending = long_audio.length_of(sound), audio.usual_ending(sound)
    except InputError as error:
        message = (
            _("A recording can last six hours at most. Divide it.")
            if error.code == "too_long"
            else _("This file is damaged, or has no sound. Try MP3, WAV, MP4 or WebM.")
        )
        raise RefusedError(message, error.code) from error
    sound.seek(0)
    return length, ending, hashlib.file_digest(sound, "sha256").hexdigest()  # type: ignore[call-overload]


def upload(
    actor: Actor,
    sound: File,
    source: Source,
    speakers: list[str],
    lines: list[texts.Line],
    work_name: str = "",
) -> LongRecording:
    """Store a recording with its unsaved source. A worker finds it there."""
    actor.require(Role.COORDINATOR)
    length, ending, sha256 = measured(cast(IO[bytes], sound.file))
    fields = {"speakers": speakers, "work": work_name, "has_text": bool(lines)}
    long = LongRecording(language=actor.language, sha256=sha256, duration_ms=length, **fields)
    source.is_redistributable = source.licence == CC0 and bool(source.dedication)
    try:
        with files.saved(f"long/{sha256[:16]}.{ending}", sound) as long.file:
            source.save()
            long.source = source
            long.save()
            Line.objects.bulk_create(
                Line(of=long, text=each.text, key=each.key[:100], speaker=each.speaker[:100])
                for each in lines
            )
            if source.is_redistributable:
                audit.log(actor, audit.Action.DEDICATED, detail=source.name)
    except IntegrityError as error:
        raise RefusedError(_("This recording is here already."), "duplicate", 409) from error
    return long


@transaction.atomic
def dedicate(actor: Actor, pk: int, dedication: str) -> None:
    """CC0 cannot be taken back, so nothing undoes this."""
    long = get_object_or_404(of(actor), pk=pk)
    closed = Source.objects.filter(pk=long.source_id, is_redistributable=False)
    if closed.update(licence=CC0, dedication=dedication, is_redistributable=True):
        audit.log(actor, audit.Action.DEDICATED, detail=long.source.name)


@transaction.atomic
def accept(actor: Actor, pk: int) -> None:
    long = get_object_or_404(of(actor).select_for_update(of=["self"]), pk=pk)
    if long.state != State.CHECKING:
        return
    if checking.tally(long).sample_left:
        message = _("Listeners must first hear the whole sample, so that you know how good it is.")
        raise RefusedError(message, "unheard", 409)
    LongRecording.objects.filter(pk=pk).update(state=State.ACCEPTED)
    audit.log(actor, audit.Action.BATCH_ACCEPTED, detail=long.source.name)


@transaction.atomic
def delete(actor: Actor, pk: int) -> None:
    long = get_object_or_404(of(actor).select_for_update(of=["self"]), pk=pk)
    delete_recordings(Recording.objects.filter(source=long.source))
    work.erase_sound(long)
    audit.log(actor, audit.Action.BATCH_DELETED, detail=long.source.name)
    long.delete()
    long.source.delete()
