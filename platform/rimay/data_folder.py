"""The folder that holds an embedded site."""

import os
import secrets
import tempfile
from contextlib import suppress
from pathlib import Path


def own_secret(folder: Path) -> str:
    """Return the site's secret key, which the first process to ask for it generates."""
    file = folder / "secret_key"
    if not file.exists():
        with tempfile.NamedTemporaryFile("w", dir=folder) as draft, suppress(FileExistsError):
            draft.write(secrets.token_urlsafe(50))
            draft.flush()
            os.fsync(draft.fileno())
            os.link(draft.name, file)
    return file.read_text().strip()
