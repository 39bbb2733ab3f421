import json
from argparse import ArgumentParser
from dataclasses import asdict
from pathlib import Path
from typing import Any

from django.core.management import BaseCommand

from speech import pairing, scoring, spelling


class Command(BaseCommand):
    help = "Print WER, CER and UWER, in percent, for two tables of `path` and `sentence`."
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("reference", type=Path)
        parser.add_argument("hypothesis", type=Path)
        parser.add_argument("--json", action="store_true", dest="as_json")
        parser.add_argument(
            "--normalise",
            action="store_true",
            help="set aside case, punctuation and the kind of apostrophe",
        )

    def handle(self, *args: Any, reference: Path, hypothesis: Path, **options: Any) -> None:
        pairs = pairing.pair_sentences(reference, hypothesis)
        if options["normalise"]:
            pairs = [(spelling.bare(said), spelling.bare(heard)) for said, heard in pairs]
        rates = scoring.error_rates(pairs)
        if options["as_json"]:
            self.stdout.write(json.dumps(asdict(rates)))
        else:
            self.stdout.write(
                f"WER {rates.wer:.2f}  CER {rates.cer:.2f}  UWER {rates.uwer:.2f}"
                f"  (percent; {rates.clips} clips, {rates.words} words)"
            )
