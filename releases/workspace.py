"""Room on the disk for one long task at a time."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from django.conf import settings

from jobs.locks import alone


@contextmanager
def workspace(task: str) -> Iterator[Path]:
    """Yield an empty folder, once no other process has it. What a killed run left is cleared."""
    folder = settings.RIMAY_DATA / f"{task}-scratch"
    with alone(task):
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir()
        try:
            yield folder
        finally:
            shutil.rmtree(folder)
