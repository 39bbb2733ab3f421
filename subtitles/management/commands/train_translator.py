import json
import time
from argparse import ArgumentParser
from collections import Counter
from pathlib import Path
from typing import Any

from django.conf import settings
from django.template.loader import render_to_string

from asr_worker import training_command
from asr_worker.engine import sources
from asr_worker.training.recipes import UNFINISHED
from community.site import SiteCommand
from speech import tables
from speech.errors import InputError
from speech.spelling import bare
from subtitles import editing
from subtitles.training import corpus

_FEWEST_PAIRS, _MOST_FOR_DEV, _MOST_FOR_TEST = 20, 200, 1000


class Command(SiteCommand):
    help = "Clean Spanish and Quechua parallel text, fine-tune a translator on it, and score it."

    def add_arguments(self, parser: ArgumentParser) -> None:
        text = {"type": Path, "metavar": "TEXT", "default": []}
        parser.add_argument("text", nargs="*", help="a table, or two files: Spanish first", **text)  # type: ignore[arg-type]
        parser.add_argument("--test", nargs="+", help="the same, to score on", **text)  # type: ignore[arg-type]
        parser.add_argument("--base", required=True, help="a Marian, NLLB or T5 model")
        parser.add_argument("--variety", default="", help="of the Quechua, such as Ayacucho")
        parser.add_argument(
            "--corrections", action="store_true", help="add the approved subtitles that were given"
        )
        training_command.add_run_arguments(parser)

    def cleaned(
        self, pairs: list[corpus.Pair], test: list[corpus.Pair], output: Path
    ) -> tuple[list[corpus.Pair], list[str]]:
        kept, dropped = corpus.clean(pairs, test)
        reasons = Counter(reason for _, reason in dropped).most_common()
        report = [f"{len(kept):,} of {len(pairs):,} pairs are kept"]
        report += [f"{count:,} dropped: {reason}" for reason, count in reasons]
        self.stdout.write("\n".join(report))
        if len({bare(each.spanish) for each in kept}) < _FEWEST_PAIRS:
            raise InputError(f"training needs at least {_FEWEST_PAIRS} different sentences")
        (output / UNFINISHED).mkdir(parents=True, exist_ok=True)
        with (output / "dropped.tsv").open("w", encoding="utf-8") as table:
            tables.write_row(table, ["place", "reason", "spanish", "quechua"])
            for pair, reason in dropped:
                tables.write_row(table, [pair.place, reason, pair.spanish, pair.quechua])
        return kept, report

    def handle(self, *args: Any, base: str, output: Path, **options: Any) -> None:
        started, seconds = time.monotonic(), training_command.budget(output, options["minutes"])
        pairs = (
            corpus.read(options["text"]) if options["text"] or not options["corrections"] else []
        )
        pairs += editing.given_pairs(self.language) if options["corrections"] else []
        test = corpus.read(options["test"]) if options["test"] else []
        test = [each for each in test if each.spanish and each.quechua]
        train, report = self.cleaned(pairs, test, output)
        if not test:
            train, test = corpus.set_aside(train, _MOST_FOR_TEST)
        train, dev = corpus.set_aside(train, _MOST_FOR_DEV)
        cache = settings.RIMAY_MODEL_CACHE
        with sources.explained(base):
            from asr_worker.training import run
            from subtitles.engine.translator import Translator, translation_model
            from subtitles.training.lesson import TranslationLesson, batches
            from subtitles.training.scores import scores

            source = translation_model(base, cache)
            lesson = TranslationLesson(source, train, options["variety"])
        same = source.version, train
        plan = run.Plan(batches(train), batches(dev), lesson.recipe, output, started, seconds, same)
        run.run(lesson, plan, training_command.curves_in(output, "Loss"), lambda *_: None)

        spanish, references = [e.spanish for e in test], [e.quechua for e in test]
        table = {"copying the Spanish": scores(spanish, references)}
        for title, name in [("its parent", base), ("this model", str(output))]:
            table[title] = scores(Translator(name, cache).all(spanish), references)
        (output / "scores.json").write_text(json.dumps(table))
        facts: dict[str, object] = {
            "parent": source.name,
            "variety": lesson.variety,
            "report": report,
        }
        facts |= {"table": table, "tested": len(test)}
        (output / "README.md").write_text(render_to_string("subtitles/card.md", facts), "utf-8")
        self.stdout.write(render_to_string("subtitles/scores.md", facts).strip())
