"""A stored file and the row that names it appear together, or the file goes again."""

import secrets
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta
from pathlib import PurePosixPath
from typing import IO

from django.conf import settings
from django.core.files import File
from django.core.files.storage import FileSystemStorage, default_storage
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from jobs.models import LooseFile

_LONGEST_SAVE = timedelta(hours=1)


class UnwantedError(Exception):
    """Raise it in `saved` to drop the file quietly."""


def _discard(loose: QuerySet[LooseFile]) -> None:
    """Only a file that is known to be loose is ever deleted. A missing row proves nothing."""
    for pk in loose.values_list("pk", flat=True):
        with transaction.atomic():
            if file := LooseFile.objects.select_for_update().filter(pk=pk).first():
                default_storage.delete(file.name)
                file.delete()


@contextmanager
def saved(wanted: str, content: File) -> Iterator[str]:
    """Store a file, and yield its name within the transaction that is to refer to it.

    The name is new, so that of two who race, the loser cannot delete the winner's file.
    """
    path = PurePosixPath(wanted)
    name = str(path.with_stem(f"{path.stem}-{secrets.token_hex(4)}"))
    loose = LooseFile.objects.filter(pk=LooseFile.objects.create(name=name).pk)
    try:
        default_storage.save(name, content)
        with transaction.atomic():
            if not loose.delete()[0]:
                raise TimeoutError(f"storing {name} took over {_LONGEST_SAVE}")
            yield name
    except Exception as error:
        with suppress(Exception):  # The sweep tries again.
            _discard(loose)
        if not isinstance(error, UnwantedError):
            raise


@contextmanager
def nearby(name: str) -> Iterator[IO[bytes]]:
    """Open a file on this machine: a store will not keep one download open for an hour."""
    with default_storage.open(name) as stored:
        if isinstance(default_storage, FileSystemStorage):
            yield stored.file  # type: ignore[misc]
            return
        with tempfile.TemporaryFile(dir=settings.RIMAY_DATA) as copy:
            shutil.copyfileobj(stored, copy, 1024**2)
            yield copy


def discard(name: str) -> None:
    """Delete a file when this transaction commits or, failing that, at the next sweep."""
    loose = LooseFile.objects.create(name=name, created_at=timezone.now() - _LONGEST_SAVE)
    transaction.on_commit(lambda: _discard(LooseFile.objects.filter(pk=loose.pk)), robust=True)


def sweep() -> None:
    _discard(LooseFile.objects.filter(created_at__lt=timezone.now() - _LONGEST_SAVE))
