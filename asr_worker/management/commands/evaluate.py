import json
from argparse import ArgumentParser
from contextlib import ExitStack
from dataclasses import asdict
from pathlib import Path
from typing import Any

from django.conf import settings
from django.contrib.staticfiles import finders
from django.template.loader import render_to_string

from asr_worker.evaluation.comparison import Trial, compare
from asr_worker.evaluation.results import FORMAT
from asr_worker.training.examples import for_testing
from community.site import SiteCommand
from speech import archives
from speech.corpus import corpus_name
from speech.errors import InputError


class Command(SiteCommand):
    help = "Compare models on test sets that they were not trained on."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("corpora", nargs="*", type=Path, metavar="CORPUS")
        parser.add_argument(
            "--out-of-domain",
            action="append",
            default=[],
            type=Path,
            metavar="CORPUS",
            help="a test set of another kind than the training data, such as radio",
        )
        parser.add_argument("--model", action="append", help="give it once for each model")
        parser.add_argument(
            "--output", type=Path, help="a folder for results.json and results.html"
        )
        parser.add_argument("--json", action="store_true", dest="as_json")
        parser.add_argument(
            "--allow-shared-speakers",
            action="store_true",
            help="score new clips by speakers whom a model has heard, and say so",
        )

    def handle(self, *args: Any, corpora: list[Path], output: Path | None, **options: Any) -> None:
        given = dict.fromkeys(corpora, False) | dict.fromkeys(options["out_of_domain"], True)
        if not given:
            raise InputError("name a corpus to test on")
        if output:
            output.mkdir(parents=True, exist_ok=True)
        convention, trials = self.language.convention(), []
        with ExitStack() as stack:
            for source, is_out_of_domain in given.items():
                examples = for_testing(stack.enter_context(archives.unpacked(source)), convention)
                trials.append(Trial(corpus_name(source), examples, is_out_of_domain))
            models = options["model"] or [settings.RIMAY_ASR_MODEL]
            cache = settings.RIMAY_MODEL_CACHE
            compare(models, trials, convention, cache, options["allow_shared_speakers"])

        report = {"format": FORMAT, "sets": list(map(_reported, trials))}
        as_json = json.dumps(report, ensure_ascii=False, indent=1)
        if output:
            (output / "results.json").write_text(as_json + "\n", encoding="utf-8")
            stylesheet = Path(str(finders.find("rimay.css"))).read_text(encoding="utf-8")
            page = render_to_string("asr_worker/results.html", report | {"stylesheet": stylesheet})
            (output / "results.html").write_text(page, encoding="utf-8")
        text = as_json if options["as_json"] else render_to_string("asr_worker/results.txt", report)
        self.stdout.write(text.strip())
        for trial in trials:
            if refused := [result.model for result in trial.results if result.is_refused]:
                raise InputError(f"{trial.name} overlaps what {refused[0]} was trained on")


def _reported(trial: Trial) -> dict[str, Any]:
    return {
        "name": trial.name,
        "clips": len(trial.examples),
        "duration_ms": round(1000 * trial.seconds),
        "results": list(map(asdict, trial.results)),
    }
