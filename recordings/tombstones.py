"""A note of each deletion in the file store, which outlasts the loss of the database."""

import json

from django.core.files.base import ContentFile
from django.core.files.storage import default_storage

from recordings.models import Tombstone

FOLDER = "deleted/"
_FIELDS = ("uuid", "sha256", "mp3_sha256", "public_name", "deleted_at")


def note(tombstone: Tombstone) -> None:
    fields = {name: str(getattr(tombstone, name)) for name in _FIELDS}
    default_storage.delete(name := f"{FOLDER}{tombstone.uuid}.json")
    default_storage.save(name, ContentFile(json.dumps(fields | {"code": tombstone.language.code})))


def read(name: str) -> dict[str, str]:
    with default_storage.open(name) as file:
        return dict(json.load(file))
