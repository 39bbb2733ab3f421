import sys
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from tqdm import tqdm

from community.site import SiteCommand
from rimay.backups import archive, inventory
from speech.errors import InputError


class Command(SiteCommand):
    help = "Check every file of the site, or of a backup, against its checksum."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("backup", type=Path, nargs="?", help="or - for standard input")

    def handle(self, *args: Any, backup: Path | None, **options: Any) -> None:
        if backup:
            with sys.stdin.buffer if str(backup) == "-" else backup.open("rb") as source:
                parts = tqdm(archive.read(source), unit=" files", leave=False, disable=None)
                count = sum(name.startswith(archive.FILES) for name, _content in parts)
            self.stdout.write(f"The backup is whole, with {count} files.")
            return
        with tqdm(unit=" files", leave=False, disable=None) as bar:
            count, faults, unknown = inventory.verify(bar.update)
        for line in [*faults, *(f"{name} belongs to no row, and is kept" for name in unknown)]:
            self.stderr.write(line)
        if faults:
            raise InputError(f"{len(faults)} of {count} files are missing or changed")
        self.stdout.write(f"All {count} files match their checksums.")
