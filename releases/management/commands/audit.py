import json
from argparse import ArgumentParser
from dataclasses import asdict
from pathlib import Path
from typing import Any

from django.core.management import BaseCommand

from speech import corpus, leaks, tables
from speech.errors import InputError


class Command(BaseCommand):
    help = "Find the clips, speakers and read sentences that tables share. Exits 1 on any."
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("train", type=Path)
        parser.add_argument("test", type=Path, nargs="+")
        parser.add_argument("--json", action="store_true", dest="as_json", help="list every leak")

    def handle(
        self, *args: Any, train: Path, test: list[Path], as_json: bool, **options: Any
    ) -> None:
        items = {
            str(path): [
                corpus.item_of(row) for row in tables.read_table(path, corpus.HEADINGS, ["path"])
            ]
            for path in (train, *test)
        }
        if len(items) <= len(test):
            raise InputError("one table is named twice")
        overlaps = leaks.audit(items)
        if as_json:
            self.stdout.write(json.dumps([asdict(each) for each in overlaps]))
        for each in [] if as_json else overlaps:
            self.stdout.write(
                f"{len(each.leaked)} of the {each.clips} clips in {each.second} leak"
                f" from {each.first} (same clip: {each.same_clip};"
                f" same speaker: {each.same_speaker}; same read sentence: {each.same_sentence})."
            )
            if each.unknown:
                self.stdout.write(f"Speaker overlap is unknown for: {'; '.join(each.unknown)}.")
        if leaked := [path for each in overlaps for path in each.leaked]:
            raise InputError(f"these tables leak, as in {leaked[0]}")
