from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from community.previews import LARGEST_FILE
from community.refusals import RefusedError
from community.site import SiteCommand
from recordings.models import Kind
from recordings.prompt_import import import_prompts
from speech.errors import InputError
from speech.tables import read_file


class Command(SiteCommand):
    help = "Load prompts from a list, a CSV or TSV table, or a spreadsheet."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path)
        parser.add_argument("--kind", choices=Kind.values, default=Kind.SENTENCE)
        parser.add_argument("--source", default="", help="who wrote them; releases state it")

    def handle(self, *args: Any, file: Path, kind: str, source: str, **options: Any) -> None:
        content = read_file(file, LARGEST_FILE)
        try:
            outcome = import_prompts(self.language, content, file.name, Kind(kind), source)
        except RefusedError as refusal:
            raise InputError(f"{file}: {refusal}") from refusal
        added, known = len(outcome.new), len(outcome.duplicates)
        self.stdout.write(f"Added {added} {kind}s; {known} were already there.")
        for problem in outcome.problems:
            self.stderr.write(f"{file}, line {problem.line}: {problem.note}")
        if outcome.problems:
            raise InputError(
                f"{len(outcome.problems)} lines were left out: mend them and run again"
            )
