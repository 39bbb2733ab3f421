"""From a backup to a site, on whatever database and store the environment names."""

import gzip
import json
import os
import shutil
import tarfile
import tempfile
from collections.abc import Callable, Iterator
from pathlib import PurePosixPath
from typing import IO

from django.conf import settings
from django.core.files import File
from django.core.files.storage import default_storage
from tenacity import retry, retry_if_exception, stop_after_delay, wait_fixed

from community.site import prepare_site, site_language
from jobs.outages import is_outage
from recordings import tombstones
from recordings.deletion import delete_recordings
from recordings.models import Recording, Tombstone
from rimay.backups import archive, inventory, rows
from rimay.startup import prepare_store
from speech.errors import InputError

_Part = tuple[str, IO[bytes]]
_IN_MEMORY = 4 * 1024**2
# A new SeaweedFS can refuse writes for its first quarter of a minute.
_patiently = retry(
    retry=retry_if_exception(is_outage), wait=wait_fixed(2), stop=stop_after_delay(60), reraise=True
)


@_patiently
def _store(name: str, content: IO[bytes]) -> None:
    """A file that the store still has stays as it is: this backup may yet prove damaged."""
    if default_storage.exists(name):
        if default_storage.size(name) >= content.seek(0, os.SEEK_END):
            return
        default_storage.delete(name)
    default_storage.save(name, File(content, name))


def _put(part: _Part) -> str:
    name, content = part
    with content:
        _store(name, content)
    return name


def _honour_deletions() -> int:
    """Delete again what was deleted after the backup, if the store has outlived its database."""
    deleted = 0
    for name in list(inventory.stored(tombstones.FOLDER)):
        try:
            note = tombstones.read(name)
        except ValueError:  # A kill cut it short, but its name says enough.
            note = {"uuid": PurePosixPath(name).stem, "code": ""}
        deleted += delete_recordings(Recording.objects.filter(uuid=note["uuid"]))
        language = site_language(note.pop("code"))
        Tombstone.objects.get_or_create(uuid=note["uuid"], defaults={**note, "language": language})
    return deleted


def _unpack(parts: Iterator[tuple[str, IO[bytes]]], dump: IO[bytes]) -> Iterator[_Part]:
    for name, content in parts:
        if name == archive.ROWS:
            shutil.copyfileobj(content, dump)
        else:
            copy = tempfile.SpooledTemporaryFile(_IN_MEMORY, dir=str(settings.RIMAY_DATA))  # noqa: SIM115
            shutil.copyfileobj(content, copy)
            yield name.removeprefix(archive.FILES), copy


def restore(source: IO[bytes], progress: Callable[[], object]) -> tuple[str, int]:
    """Return the old site's secret key, and how many recordings had been deleted since.

    The rows go in last and together, so a restore that fails can simply be run again.
    """
    rows.require_empty()
    _patiently(prepare_store)()
    parts, written = archive.read(source), set()
    with tempfile.TemporaryFile(dir=settings.RIMAY_DATA) as dump:
        try:
            heading = json.load(next(parts)[1])
            if heading["format"] > archive.FORMAT:
                raise InputError("this backup is from a later Rimay: upgrade first")
            rows.require_known(state := [(app, name) for app, name in heading["migrations"]])
            for name in inventory.ahead(_put, _unpack(parts, dump)):
                written.add(name)
                progress()
        except (tarfile.TarError, json.JSONDecodeError, UnicodeDecodeError) as error:
            raise archive.damaged(str(error)) from error
        dump.seek(0)
        with gzip.open(dump, "rt", encoding="utf-8") as text:
            rows.load(text, state)
    prepare_site()
    # These were deleted while the backup ran.
    for name in written - inventory.expected().keys():
        default_storage.delete(name)
    deleted = _honour_deletions()
    return heading["key"], deleted
