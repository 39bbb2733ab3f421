import tempfile
from argparse import ArgumentParser
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.management import BaseCommand
from django.utils import translation
from tqdm import tqdm

from asr_worker.engine import long_audio
from asr_worker.engine.loading import load_recogniser
from asr_worker.engine.words import Word
from speech import tables
from speech.errors import InputError
from subtitles import cascade, export, formats, hearing


def _check(film: Path, output: Path, options: dict[str, Any]) -> None:
    """Refuse now what would otherwise fail after an hour's work."""
    if (ending := output.suffix.lower()) not in export.ENDINGS:
        raise InputError(f"{output} must end in one of {', '.join(export.ENDINGS)}")
    if output.exists() and (output.samefile(film) or not options["overwrite"]):
        raise InputError(f"{output} exists, and may hold corrections: choose another name")
    with tempfile.TemporaryFile(dir=output.parent.resolve(strict=True)) as trial:
        export.check(film, trial, ending)


def _words(film: Path, options: dict[str, Any]) -> Iterable[Word]:
    cache = settings.RIMAY_MODEL_CACHE
    if file := options["spanish"]:
        return formats.read_words(tables.read_file(file, formats.LARGEST_FILE), str(file))
    if options["quechua"]:
        recogniser = load_recogniser(options["model"] or settings.RIMAY_ASR_MODEL, cache)
        return hearing.words(film, hearing.QUECHUA, hearing.own_language(recogniser))
    hear = hearing.spanish(options["model"] or settings.RIMAY_SPANISH_MODEL, cache)
    return hearing.words(film, hearing.SPANISH, hear)


class Command(BaseCommand):
    help = "Subtitle a Spanish film in Quechua, or caption a Quechua one."
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("film", type=Path, help="video or audio of up to six hours")
        parser.add_argument("--output", type=Path, required=True, help=", ".join(export.ENDINGS))
        parser.add_argument("--overwrite", action="store_true", help="replace an existing output")
        speech = parser.add_mutually_exclusive_group()
        speech.add_argument("--spanish", type=Path, metavar="SRT", help="in place of recognition")
        speech.add_argument("--quechua", action="store_true", help="the film's speech is Quechua")
        parser.add_argument("--model", help="the recogniser")
        parser.add_argument("--translator", default=settings.RIMAY_TRANSLATOR, metavar="MODEL")

    @translation.override("en")
    def handle(self, *args: Any, film: Path, output: Path, **options: Any) -> None:
        length_ms = long_audio.length_of(film)
        _check(film, output, options)
        words, cues = _words(film, options), []
        translator = (
            None
            if options["quechua"]
            else hearing.translator(options["translator"], settings.RIMAY_MODEL_CACHE)
        )
        with tqdm(total=length_ms // 1000, unit=" s", leave=False, disable=None) as bar:
            for passage in cascade.passages(words, translator or str):
                cues += passage.cues
                bar.update(min(passage.shown_until_ms, length_ms) // 1000 - bar.n)
        label = export.machine_label(
            bool(translator), translator.direction.variety if translator else ""
        )
        with tempfile.TemporaryDirectory(dir=output.parent) as scratch:
            with Path(scratch, "new").open("wb") as target:
                export.write(film, target, output.suffix.lower(), cues, label)
            Path(scratch, "new").replace(output)
        summary = f"{len(cues):,} cues. {label}, for a speaker to review" if cues else "no speech"
        self.stdout.write(f"{output}: {summary}")
