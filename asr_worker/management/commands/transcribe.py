import sys
from argparse import ArgumentParser
from collections.abc import Iterator
from contextlib import ExitStack
from itertools import chain
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.management import BaseCommand
from tqdm import tqdm

from asr_worker.engine.loading import load_recogniser
from asr_worker.engine.words import sentence
from speech import archives, audio, corpus, pauses, tables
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
        clips = _clips(sources)
        if (first := next(clips, None)) is None:
            raise InputError(f"there is no audio in {', '.join(map(str, sources))}")
        if output and output.exists() and not _is_earlier_output(output, sources):
            raise InputError(f"{output} exists and is not an earlier output: choose another name")
        recogniser = load_recogniser(model, settings.RIMAY_MODEL_CACHE)

        sys.stdout.reconfigure(encoding="utf-8")  # type: ignore[union-attr]
        failures = 0
        with ExitStack() as stack:
            table = (
                stack.enter_context(output.open("w", encoding="utf-8")) if output else sys.stdout
            )
            tables.write_row(table, ["path", "sentence"])
            for clip in tqdm(chain([first], clips), unit=" clips", disable=None):
                try:
                    pieces = pauses.cut_at_pauses(audio.decode(clip.file))
                    words = [
                        word for piece in pieces for word in recogniser.recognise(piece.samples)
                    ]
                except (InputError, OSError) as error:
                    failures += 1
                    tqdm.write(f"{clip.name}: {error}", sys.stderr)
                else:
                    tables.write_row(table, [clip.name, sentence(words)])
                    table.flush()
        if failures:
            raise InputError(f"{failures} files could not be read; the others are in the table")


def _clips(sources: list[Path]) -> Iterator[corpus.Clip]:
    for source in sources:
        with archives.unpacked(source) as files:
            yield from corpus.clips_in(files)


def _is_earlier_output(output: Path, sources: list[Path]) -> bool:
    """Tell a table that may be replaced from one with people's transcripts, or from an input."""
    if not output.is_file():
        return True
    with output.open("rb") as file:
        header = file.readline(100)
    return header in (b"", b"path\tsentence\n") and not any(map(output.samefile, sources))
