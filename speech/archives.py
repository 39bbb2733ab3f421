"""Unpack someone else's archive without trusting it."""

import gzip
import io
import shutil
import tarfile
import tempfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path, PurePosixPath
from typing import Any

from tqdm import tqdm

from speech import corpus
from speech.errors import InputError

ENDINGS = (".tar.gz", ".tgz", ".tar")
# Audio hardly compresses, so a real corpus unpacks to about its own size.
_MOST_GROWTH, _ALWAYS_ALLOWED = 10, 64 * 1024**2
_MOST_FILES = 3_000_000
_DEEPEST = 20


class _HostileError(Exception):
    pass


class _Capped(io.RawIOBase):
    """Counts headers too: a bomb need not be in a file's content."""

    def __init__(self, file: io.BufferedIOBase, most: int) -> None:
        self.file, self.left = file, most

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        self.left -= (size := self.file.readinto(buffer))
        if self.left < 0:
            raise _HostileError(f"it unpacks to more than {_MOST_GROWTH} times its size")
        return size


def _unpack(tar: tarfile.TarFile, folder: Path, most: int) -> None:
    members = tqdm(iter(tar.next, None), "Unpacking", unit=" files", disable=None, leave=False)
    for count, member in enumerate(members):
        tar.members.clear()  # type: ignore[attr-defined]
        name = PurePosixPath(member.name)
        if name.is_absolute() or ".." in name.parts:
            raise _HostileError(f"the path {member.name!r} leaves its folder")
        if not (member.isdir() or member.isfile()) or member.issparse():
            raise _HostileError(f"{member.name!r} is a link or a special file")
        if member.size > most or count > _MOST_FILES or len(name.parts) > _DEEPEST:
            raise _HostileError("it unpacks to more, or deeper, than any corpus of its size")
        if content := tar.extractfile(member):
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            with (folder / name).open("wb") as file:
                shutil.copyfileobj(content, file)


def _read(archive: Path, folder: Path) -> None:
    most = _ALWAYS_ALLOWED + _MOST_GROWTH * archive.stat().st_size
    opener = open if archive.suffix.lower() == ".tar" else gzip.open
    try:
        with opener(archive, "rb") as file:
            stream = io.BufferedReader(_Capped(file, most), 1024**2)
            with tarfile.open(fileobj=stream, mode="r|") as tar:
                _unpack(tar, folder, most)
            while stream.read(1024**2):  # The checksum is at the end.
                pass
    except _HostileError as refusal:
        raise InputError(f"{archive} is refused: {refusal}") from refusal
    except (tarfile.TarError, EOFError, gzip.BadGzipFile, zlib.error) as error:
        raise InputError(f"{archive} is damaged or cut short: {error}") from error


def meant_by(source: Path) -> list[Path]:
    """Return an archive itself, or those of a downloaded release or other folder with no audio."""
    candidates = sorted(source.iterdir()) if source.is_dir() else [source]
    found = [each for each in candidates if each.name.lower().endswith(ENDINGS) and each.is_file()]
    if found and source.is_dir() and not (source / "SHA256SUMS").exists():
        return [] if any(corpus.clips_in(source)) else found
    return found


@contextmanager
def unpacked(source: Path, scratch: Path | None = None) -> Iterator[Path]:
    """Yield a temporary folder with its archives' files. Any other source is yielded as it is."""
    source.stat()
    if not (found := meant_by(source)):
        yield source
        return
    with tempfile.TemporaryDirectory(dir=scratch) as folder:
        for archive in found:
            _read(archive, Path(folder, archive.name if len(found) > 1 else ""))
        yield Path(folder)
