"""What the commands that train have in common: the folder, the budget, the curves and the card."""

import json
import math
import time
from argparse import ArgumentParser
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

from django.conf import settings
from django.template.loader import render_to_string

from asr_worker import curves
from asr_worker.engine import sources
from asr_worker.training.recipes import UNFINISHED
from community.site import SiteCommand
from speech import archives
from speech.corpus import corpus_name
from speech.errors import InputError

if TYPE_CHECKING:
    from asr_worker.training.courses import Course
    from asr_worker.training.examples import Example
    from asr_worker.training.progress import Point
    from asr_worker.training.setting import Corpora, Setting


def add_run_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "--output", required=True, type=Path, help="a new folder, or that of a run to resume"
    )
    parser.add_argument("--minutes", type=float, default=math.inf, help="end by then")


def budget(output: Path, minutes: float) -> float:
    """Return a run's seconds, if it may use this folder."""
    if not minutes > 0:
        raise InputError("--minutes must be more than 0")
    if output.exists() and any(output.iterdir()) and not (output / UNFINISHED).is_dir():
        raise InputError(f"{output} is not empty: choose a new folder")
    return 60 * minutes


def curves_in(output: Path, measure: str) -> Callable[[list[Point]], None]:
    def show(points: list[Point]) -> None:
        fields = list(map(asdict, points))
        (output / curves.POINTS).write_text(json.dumps(fields))
        (output / "curves.svg").write_text(curves.svg(fields, measure), "utf-8")

    return show


class TrainingCommand(SiteCommand):
    measure: str

    def course(self, setting: Setting, corpora: Corpora, options: dict[str, Any]) -> Course:
        raise NotImplementedError

    def add_models(self, parser: ArgumentParser) -> None:
        parser.add_argument("--base", required=True, help="the model to start from")

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("corpora", nargs="+", type=Path, metavar="CORPUS")
        self.add_models(parser)
        add_run_arguments(parser)

    def unpacked(self, given: list[Path]) -> dict[str, Path]:
        folders: dict[str, Path] = {}
        for number, source in enumerate(dict.fromkeys(given), 1):
            source.stat()
            name = corpus_name(source)
            name = f"{name} ({number})" if name in folders else name
            folders[name] = self.stack.enter_context(archives.unpacked(source))
        return folders

    def handle(self, *args: Any, corpora: list[Path], output: Path, **options: Any) -> None:
        started, seconds = time.monotonic(), budget(output, options["minutes"])
        with ExitStack() as self.stack:
            folders, language = self.unpacked(corpora), self.language
            with sources.explained(options["base"] or options["teacher"]):
                from asr_worker.training import run
                from asr_worker.training.setting import Setting

            convention, cache = language.convention(), settings.RIMAY_MODEL_CACHE
            setting = Setting(
                settings.RIMAY_ASR_MODEL, cache, convention, seconds, self.stderr.write
            )
            course = self.course(setting, folders, options)

            def conclude(points: list[Point], dev: list[Example]) -> None:
                course.record.write(output)
                checked = [each for each in points if each.dev is not None]
                facts = {
                    "language": language,
                    "rules": len(convention.rules),
                    "course": course,
                    "options": options,
                    "measure": self.measure,
                    "checked": checked,
                    "kept": min(checked[::-1], key=lambda each: each.dev or 0, default=points[-1]),
                    "ngram": course.add_ngram(output, dev) if dev and course.add_ngram else "",
                    "teacher": "teacher" in options and sources.public_name(options["teacher"]),
                    "last": points[-1],
                }
                card = render_to_string("asr_worker/model_card.md", facts)
                (output / "README.md").write_text(card, "utf-8")
                summary = render_to_string("asr_worker/trained.txt", facts).strip()
                self.stdout.write(f"{output}: {summary}")

            same = course.source.version, options.get("method")
            plan = run.Plan(course.train, course.dev, course.recipe, output, started, seconds, same)
            run.run(course.lesson, run.for_speech(plan), curves_in(output, self.measure), conclude)
