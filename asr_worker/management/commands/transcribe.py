import sys
from argparse import ArgumentParser
from collections.abc import Iterable
from contextlib import ExitStack
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any, TextIO

from django.conf import settings
from django.core.management import BaseCommand
from tqdm import tqdm

from asr_worker.engine.loading import load_recogniser
from asr_worker.engine.recogniser import Recogniser
from asr_worker.engine.words import sentence
from speech import archives, audio, corpus, tables
from speech.errors import InputError


class Command(BaseCommand):
    help = "Write a table of `path` and `sentence` for audio files, folders, tables or archives."
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("sources", nargs="+", type=Path, metavar="AUDIO_OR_CORPUS")
        parser.add_argument("--model", default=settings.RIMAY_ASR_MODEL)
        parser.add_argument("--output", type=Path, help="standard output, if not given")

    def handle(
        self, *args: Any, sources: list[Path], model: str, output: Path | None, **options: Any
    ) -> None:
        for source in sources:
            source.stat()
        with ExitStack() as stack:
            # Clips are read ahead, so every archive stays unpacked until the end.
            clips = (
                clip
                for source in sources
                for clip in corpus.clips_in(stack.enter_context(archives.unpacked(source)))
            )
            if (first := next(clips, None)) is None:
                raise InputError(f"there is no audio in {', '.join(map(str, sources))}")
            if output and output.exists() and not _is_earlier_output(output, sources):
                message = f"{output} exists and is not an earlier output: choose another name"
                raise InputError(message)
            recogniser = load_recogniser(model, settings.RIMAY_MODEL_CACHE)
            sys.stdout.reconfigure(encoding="utf-8")  # type: ignore[union-attr]
            table = (
                stack.enter_context(output.open("w", encoding="utf-8")) if output else sys.stdout
            )
            failures = _write(recogniser, chain([first], clips), table)
        if options["verbosity"] > 1 or sys.stderr.isatty():
            self.stderr.write(f"Ran on {recogniser.route.name}", style_func=str)
        if failures:
            raise InputError(f"{failures} files could not be read; the others are in the table")


def _write(recogniser: Recogniser, clips: Iterable[corpus.Clip], table: TextIO) -> int:
    """Write a row for each clip, and return how many failed."""
    tables.write_row(table, ["path", "sentence"])
    sounds, failures = ((clip.name, partial(audio.decode, clip.file)) for clip in clips), 0
    for name, words in tqdm(recogniser.transcribe(sounds), unit=" clips", disable=None):
        if isinstance(words, Exception):
            failures += 1
            tqdm.write(f"{name}: {words}", sys.stderr)
        else:
            tables.write_row(table, [name, sentence(words)])
            table.flush()
    return failures


def _is_earlier_output(output: Path, sources: list[Path]) -> bool:
    """Tell a table that may be replaced from one with people's transcripts, or from an input."""
    if not output.is_file():
        return True
    with output.open("rb") as file:
        header = file.readline(100)
    return header in (b"", b"path\tsentence\n") and not any(map(output.samefile, sources))
