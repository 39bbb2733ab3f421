"""Where files are kept."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from django.core.files import File
from django.core.files.storage import FileSystemStorage
from whitenoise.storage import CompressedManifestStaticFilesStorage


class DurableStorage(FileSystemStorage):
    """A saved file is on the disk itself, so an acknowledged recording survives a power cut."""

    def _save(self, name: str, content: File) -> str:
        saved: str = super()._save(name, content)  # type: ignore[misc]
        for path in (Path(saved), *Path(saved).parents):
            descriptor = os.open(Path(self.location, path), os.O_RDONLY)
            try:
                os.fsync(descriptor)
            finally:
                os.close(descriptor)
        return saved

    def prepare(self) -> None:
        Path(self.location).mkdir(exist_ok=True)

    def names(self, folder: str = "") -> Iterator[str]:
        for parent, _folders, files in os.walk(Path(self.location, folder)):
            yield from (Path(parent, each).relative_to(self.location).as_posix() for each in files)


class StaticStorage(CompressedManifestStaticFilesStorage):  # type: ignore[misc]
    support_js_module_import_aggregation = True

    def compress_files(self, paths: Iterable[str]) -> Any:
        """Leave out the admin's, which would only slow every start."""
        return super().compress_files([path for path in paths if not path.startswith("admin/")])
