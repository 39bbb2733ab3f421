"""The backup's format: a tar of a heading, the files, the rows and the checksums, in that order.

It is written and read in one pass, so it can go through a pipe.
"""

import gzip
import hashlib
import io
import json
import tarfile
import tempfile
from collections.abc import Callable, Iterator
from pathlib import PurePosixPath
from typing import IO, Any

from django.conf import settings
from django.core.files import File
from django.core.files.storage import default_storage

from rimay.backups import inventory, rows
from speech.errors import InputError

FORMAT = 1
HEADING, FILES, ROWS, SUMS = "rimay-backup.json", "files/", "rows.jsonl.gz", "SHA256SUMS"
_MOST_SNAPSHOTS = 10


class _Summed(io.RawIOBase):
    def __init__(self, file: IO[bytes]) -> None:
        self.file, self.digest = file, hashlib.sha256()

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        content = self.file.read(len(buffer))
        self.digest.update(content)
        buffer[: len(content)] = content
        return len(content)


def _opened(name: str) -> tuple[str, File | None]:
    try:
        return name, default_storage.open(name)
    except FileNotFoundError:
        return name, None


class _Writer:
    def __init__(self, tar: tarfile.TarFile, progress: Callable[[], object]) -> None:
        self.tar, self.progress = tar, progress
        self.sums = io.BytesIO()
        self.copied: dict[str, str | None] = {}

    def add(self, name: str, file: IO[bytes]) -> str:
        entry = tarfile.TarInfo(name)
        entry.size, entry.mode = file.seek(0, io.SEEK_END), 0o600
        file.seek(0)
        self.tar.addfile(entry, summed := _Summed(file))
        vars(self.tar)["members"].clear()
        if name != SUMS:
            self.sums.write(f"{summed.digest.hexdigest()}  {name}\n".encode())
        return summed.digest.hexdigest()

    def copy(self, wanted: dict[str, str]) -> None:
        for name, file in inventory.ahead(_opened, sorted(wanted.keys() - self.copied.keys())):
            self.copied[name] = None
            if file is not None:
                with file:
                    self.copied[name] = self.add(FILES + name, file.file)  # type: ignore[arg-type]
            self.progress()


def write(target: IO[bytes], progress: Callable[[], object]) -> list[str]:
    """Return what is wrong with the site's files. The rest are backed up even so."""
    heading = {"format": FORMAT, "migrations": rows.migrations(), "key": settings.SECRET_KEY}
    with tarfile.open(fileobj=target, mode="w|", bufsize=1024**2) as tar:
        (writer := _Writer(tar, progress)).add(HEADING, io.BytesIO(json.dumps(heading).encode()))
        # Most files go first, so that few can be deleted between the snapshot and their copy.
        writer.copy(inventory.expected())
        for remaining in reversed(range(_MOST_SNAPSHOTS)):
            with tempfile.TemporaryFile(dir=settings.RIMAY_DATA) as dump:
                with rows.snapshot(), gzip.open(dump, "wt", 1, "utf-8") as text:
                    rows.write(text)
                    wanted = inventory.expected()
                writer.copy(wanted)
                lacking = {name for name in wanted if not writer.copied[name]}
                if not remaining or not lacking or lacking <= inventory.expected().keys():
                    writer.add(ROWS, dump)
                    break
        writer.add(SUMS, writer.sums)
    return inventory.faults(wanted, writer.copied)


def _entries(source: IO[bytes]) -> Iterator[tuple[str, IO[bytes]]]:
    with tarfile.open(fileobj=source, mode="r|*", bufsize=1024**2) as tar:
        while entry := tar.next():
            vars(tar)["members"].clear()
            path = PurePosixPath(entry.name)
            if path.is_absolute() or ".." in path.parts or not entry.isfile():
                raise tarfile.TarError(f"{entry.name} is no plain file")
            if content := tar.extractfile(entry):
                yield entry.name, content


def read(source: IO[bytes]) -> Iterator[tuple[str, IO[bytes]]]:
    """Yield each part. It ends without an error only if all of them were whole."""
    found, stated = hashlib.sha256(), None
    try:
        for number, (name, content) in enumerate(_entries(source)):
            if not number and name != HEADING:
                raise tarfile.TarError("it has no heading")
            if name == SUMS:
                stated = hashlib.file_digest(content, "sha256").digest()  # type: ignore[call-overload]
                continue
            yield name, (buffered := io.BufferedReader(summed := _Summed(content)))
            while buffered.read(1024**2):
                pass
            found.update(f"{summed.digest.hexdigest()}  {name}\n".encode())
    except (tarfile.TarError, EOFError) as error:
        raise damaged(str(error)) from error
    if stated != found.digest():
        raise damaged("its checksums do not match" if stated else "it is cut short")


def damaged(why: str) -> InputError:
    return InputError(f"this is not a whole Rimay backup: {why}")
