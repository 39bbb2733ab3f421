import os
import sys
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.management import BaseCommand, call_command
from tqdm import tqdm

from rimay.backups.restoring import restore
from rimay.startup import stopped_site


class Command(BaseCommand):
    help = "Fill an empty site from a backup, on whatever database and store it has."
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path, help="or - for standard input")

    def handle(self, *args: Any, file: Path, **options: Any) -> None:
        with (
            sys.stdin.buffer if str(file) == "-" else file.open("rb") as source,
            stopped_site(),
            tqdm(unit=" files", leave=False, disable=None) as bar,
        ):
            key, deleted = restore(source, bar.update)
        if not os.environ.get("RIMAY_SECRET_KEY"):
            (settings.RIMAY_DATA / "secret_key").write_text(key)
        elif key != settings.SECRET_KEY:
            self.stdout.write("RIMAY_SECRET_KEY is not the old site's, so everyone signs in again.")
        if deleted:
            self.stdout.write(f"{deleted} recordings were deleted after the backup, and stay so.")
        call_command("verify")
