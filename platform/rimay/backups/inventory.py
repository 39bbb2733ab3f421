"""Every file that the database names, and whether the store has it unchanged."""

import hashlib
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import chain
from typing import Any

from django.apps import apps
from django.core.files.storage import default_storage

from recordings import tombstones

_AT_ONCE = 8
_NAMED_IN = [
    ("recordings.Recording", "original", "sha256"),
    ("recordings.Recording", "mp3", "mp3_sha256"),
    ("recordings.SilencedCopy", "mp3", "sha256"),
    ("asr_worker.LongRecording", "file", "sha256"),
    ("subtitles.Film", "file", "sha256"),
    ("releases.ReleaseFile", "file", "sha256"),
]


def expected() -> dict[str, str]:
    """Return each file's checksum by its name. A model's files have none of their own."""
    found: dict[str, str] = {}
    for model, name, sha256 in _NAMED_IN:
        found.update(apps.get_model(model).objects.values_list(name, sha256).iterator())
    for files in apps.get_model("asr_worker.DraftingModel").objects.values_list("files", flat=True):
        found.update(dict.fromkeys((files or {}).values(), ""))
    found.pop("", None)
    return found


def stored(folder: str = "") -> Iterator[str]:
    storage: Any = default_storage
    yield from storage.names(folder)


def ahead[T, R](function: Callable[[T], R], items: Iterable[T]) -> Iterator[R]:
    """As `map`, with a few under way at once: a store's files are many, and far away."""
    begun: deque[Future[R]] = deque()
    with ThreadPoolExecutor(_AT_ONCE) as pool:
        for item in items:
            begun.append(pool.submit(function, item))
            if len(begun) > _AT_ONCE:
                yield begun.popleft().result()
        yield from (each.result() for each in begun)


def checksum(name: str) -> tuple[str, str | None]:
    try:
        with default_storage.open(name) as file:
            return name, hashlib.file_digest(file.file, "sha256").hexdigest()  # type: ignore[call-overload]
    except FileNotFoundError:
        return name, None


def faults(wanted: dict[str, str], found: dict[str, str | None]) -> list[str]:
    return [
        f"{name} {'has changed' if found.get(name) else 'is missing'}"
        for name, sha256 in wanted.items()
        if not found.get(name) or sha256 not in ("", found[name])
    ]


def verify(progress: Callable[[], object]) -> tuple[int, list[str], list[str]]:
    """Return how many files there are, what is wrong with them, and the files that no row names."""
    before, found = expected(), {}
    for name, sha256 in ahead(checksum, before):
        found[name] = sha256
        progress()
    others = [name for name in stored() if name not in before]
    # The site is live: files come and go meanwhile.
    loose = apps.get_model("jobs.LooseFile").objects.values_list("name", flat=True)
    erasing = apps.get_model("recordings.Tombstone").objects.exclude(files=[])
    passing = {*loose, *chain.from_iterable(erasing.values_list("files", flat=True))}
    now = expected()
    unknown = [
        name
        for name in others
        if name not in now and name not in passing and not name.startswith(tombstones.FOLDER)
    ]
    still = {name: sha256 for name, sha256 in before.items() if name in now}
    return len(still), faults(still, found), unknown
