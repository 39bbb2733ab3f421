import sys
from argparse import ArgumentParser
from collections import Counter
from pathlib import Path
from typing import Any

from tqdm import tqdm

from community.site import SiteCommand
from recordings.models import Kind
from releases.importing.entries import Problem
from releases.importing.loading import import_corpus
from speech import archives
from speech.errors import InputError


def _report(problem: Problem) -> None:
    tqdm.write(f"{problem.where}: {problem.reason}", sys.stderr)


class Command(SiteCommand):
    help = "Load recordings with their speakers, votes and transcripts. Run it again to resume."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("paths", nargs="+", type=Path, metavar="CORPUS")
        parser.add_argument(
            "--redistributable",
            action="store_true",
            help="its audio may be published again under CC0",
        )
        parser.add_argument("--kind", choices=Kind.values, help="read or spontaneous, if not clear")

    def handle(self, *args: Any, paths: list[Path], redistributable: bool, **options: Any) -> None:
        counts: Counter[str] = Counter()
        kind = Kind(options["kind"]) if options["kind"] else None
        with tqdm(unit=" clips", disable=None) as bar:
            for path in (each for given in paths for each in archives.meant_by(given) or [given]):
                counts += import_corpus(
                    self.language, path, redistributable, kind, _report, bar.update
                )
        self.stdout.write(
            f"Added {counts[Kind.SENTENCE]} read clips and {counts[Kind.QUESTION]} answers;"
            f" {counts['known']} were already here, and {counts['withdrawn']} have been withdrawn."
        )
        if counts["refused"]:
            raise InputError(f"{counts['refused']} rows were left out, for the reasons above")
