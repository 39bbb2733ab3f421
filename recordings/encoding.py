"""The one MP3 that is derived from each upload, for playback and releases."""

import hashlib
import tempfile

from django.core.files import File

from jobs import files
from recordings.copies import is_copy
from recordings.models import Recording
from speech.audio import write_mp3


def make_mp3(recording_id: int) -> None:
    lacking = Recording.objects.filter(pk=recording_id, mp3="")
    if (recording := lacking.first()) is None:
        return
    with recording.original.open("rb") as original, tempfile.TemporaryFile() as mp3:
        write_mp3(original.file, mp3)
        mp3.seek(0)
        sha256 = hashlib.file_digest(mp3, "sha256").hexdigest()
        found = {"mp3_sha256": sha256, "is_copy": is_copy(recording, sha256)}
        with files.saved(f"mp3/{recording.uuid.hex[:2]}/{recording.uuid}.mp3", File(mp3)) as name:
            if not lacking.update(mp3=name, **found):
                raise files.UnwantedError
