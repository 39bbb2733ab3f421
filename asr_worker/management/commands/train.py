import math
import time
from argparse import ArgumentParser
from collections import defaultdict
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.management import BaseCommand
from tqdm import tqdm

from asr_worker.engine import sources
from asr_worker.training.examples import Example, examples_in, obstacle
from speech import archives
from speech.errors import InputError


class Command(BaseCommand):
    help = "Fine-tune a wav2vec2, XLS-R or MMS model on transcribed speech."
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("corpora", nargs="+", type=Path, metavar="CORPUS")
        parser.add_argument("--base", required=True, help="the model to start from")
        parser.add_argument("--output", required=True, type=Path, help="a new folder")
        parser.add_argument("--minutes", type=float, default=math.inf, help="end by then")

    def handle(
        self, *args: Any, corpora: list[Path], base: str, output: Path, **options: Any
    ) -> None:
        deadline = time.monotonic() + 60 * options["minutes"]
        if not options["minutes"] > 0:
            raise InputError("--minutes must be more than 0")
        if output.exists() and any(output.iterdir()):
            raise InputError(f"{output} is not empty: choose a new folder")
        with ExitStack() as stack:
            folders = [stack.enter_context(archives.unpacked(each)) for each in corpora]
            if not (examples := self._usable(examples_in(folders))):
                raise InputError("there is no clip with both `path` and `sentence` to train on")
            with sources.explained(base):
                from asr_worker.training import fine_tuning

                model = fine_tuning.load_base(sources.locate(base, settings.RIMAY_MODEL_CACHE))
            output.mkdir(parents=True, exist_ok=True)
            updates = fine_tuning.fine_tune(model, examples, output, deadline)
        self.stdout.write(f"{output}: {updates} updates on {len(examples)} clips")

    def _usable(self, examples: list[Example]) -> list[Example]:
        by_obstacle = defaultdict(list)
        for example in tqdm(examples, "Reading", unit=" clips", disable=None, leave=False):
            by_obstacle[obstacle(example)].append(example)
        usable = by_obstacle.pop("", [])
        for why, clips in by_obstacle.items():
            self.stderr.write(f"{len(clips)} left out as {why}, such as {clips[0].file.name}")
        return usable
