"""A clip's audio, checked against its manifest."""

import hashlib

from django.core.files.storage import default_storage

from releases.manifest import Clip
from speech.errors import InputError


def mp3_of(clip: Clip) -> bytes:
    with default_storage.open(clip.stored_as) as file:
        content: bytes = file.read()
    if hashlib.sha256(content).hexdigest() != clip.sha256:
        raise InputError(f"{clip.stored_as} has changed in storage: restore it from a backup")
    return content
