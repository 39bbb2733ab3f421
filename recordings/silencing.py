"""The copy of a recording in which its private spans are silent. Releases hold only that one."""

import hashlib
import io
from collections.abc import Sequence
from contextlib import suppress

from django.core.files.base import ContentFile
from django.db import IntegrityError
from django.db.models import F

from jobs import files
from recordings.models import PrivateSpan, Recording, SilencedCopy
from speech.audio import write_mp3


def spans_of(recording_id: int) -> list[tuple[int, int]]:
    spans = PrivateSpan.objects.filter(recording=recording_id).order_by("start_ms")
    return list(spans.values_list("start_ms", "end_ms"))


def note_change(recording: Recording) -> None:
    """From now on, no release is served that holds the recording as it was."""
    Recording.objects.filter(pk=recording.pk).update(redactions=F("redactions") + 1)


def silenced_copy(
    recording_id: int, redactions: int, spans: Sequence[tuple[int, int]]
) -> SilencedCopy:
    """It is made once for each set of spans, from the untouched upload."""
    copies = SilencedCopy.objects.filter(recording=recording_id)
    if made := copies.filter(redactions=redactions).first():
        return made
    recording, mp3 = Recording.objects.get(pk=recording_id), io.BytesIO()
    with recording.original.open("rb") as original:
        write_mp3(original.file, mp3, spans)
    wanted = f"mp3/{recording.uuid.hex[:2]}/{recording.uuid}-{redactions}.mp3"
    sha256 = hashlib.sha256(mp3.getvalue()).hexdigest()
    # Another process may make it too, or the recording be deleted.
    with suppress(IntegrityError), files.saved(wanted, ContentFile(mp3.getvalue())) as name:
        copies.create(recording=recording, redactions=redactions, mp3=name, sha256=sha256)
    return copies.get(redactions=redactions)
