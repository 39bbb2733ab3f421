import os
import sys
import tempfile
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from tqdm import tqdm

from community.site import SiteCommand
from jobs.models import Pulse
from rimay.backups import archive
from speech.errors import InputError


class Command(SiteCommand):
    help = "Write the database and every file to one archive, while the site runs."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path, help="or - for standard output")

    def handle(self, *args: Any, file: Path, **options: Any) -> None:
        with tqdm(unit=" files", leave=False, disable=None) as bar:
            if str(file) == "-":
                faults = archive.write(sys.stdout.buffer, bar.update)
            else:
                # An earlier backup of this name stays until the new one is whole.
                with tempfile.TemporaryDirectory(prefix=".rimay-", dir=file.parent) as folder:
                    with (draft := Path(folder, "part")).open("wb") as target:
                        draft.chmod(0o600)
                        faults = archive.write(target, bar.update)
                        target.flush()
                        os.fsync(target.fileno())
                    draft.replace(file)
                self.stdout.write(f"Wrote {file}. It holds every voice: keep it private.")
        for fault in faults:
            self.stderr.write(fault)
        if faults:
            raise InputError(f"{len(faults)} files are missing or changed; the rest are backed up")
        Pulse.note("backup")
