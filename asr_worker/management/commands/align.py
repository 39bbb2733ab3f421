from argparse import ArgumentParser
from collections import Counter
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.management import BaseCommand
from tqdm import tqdm

from asr_worker.engine import long_audio
from asr_worker.engine.loading import load_recogniser
from speech import tables
from speech.alignment import cuts, texts
from speech.errors import InputError

_COLUMNS = ["start", "end", "sentence", "score", "status", "cer", "uwer", "key", "heard"]


def _row(cut: cuts.Cut) -> list[object]:
    times = [f"{ms / 1000:.3f}" * (cut.status != cuts.MISSING) for ms in (cut.start_ms, cut.end_ms)]
    return [
        *times,
        cut.line.text,
        cut.score,
        cut.status,
        cut.cer,
        cut.uwer,
        cut.line.key,
        cut.heard,
    ]


def _require_free(output: Path) -> None:
    """Only an earlier table may be replaced, and its folder must exist before hours are spent."""
    output.parent.stat()
    if output.exists():
        with output.open("rb") as file:
            if file.readline(200) not in (b"", tables.row_text(_COLUMNS).encode()):
                raise InputError(f"{output} exists and is not an earlier output: choose another")


class Command(BaseCommand):
    help = "Find each line of a text in a long recording. With no text, cut it at pauses."
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("audio", type=Path, help="audio or video of up to six hours")
        parser.add_argument("text", type=Path, nargs="?", help="lines, verses, SRT or a table")
        parser.add_argument("--model", default=settings.RIMAY_ASR_MODEL)
        parser.add_argument("--output", type=Path, required=True)

    def handle(
        self, *args: Any, audio: Path, text: Path | None, model: str, output: Path, **options: Any
    ) -> None:
        lines = (
            texts.read_lines(tables.read_file(text, texts.LARGEST_TEXT), str(text)) if text else []
        )
        _require_free(output)
        length_ms = long_audio.length_of(audio)
        recogniser = load_recogniser(model, settings.RIMAY_MODEL_CACHE)
        with tqdm(total=length_ms // 1000, unit=" s", leave=False, disable=None) as bar:
            words, levels = long_audio.hear(
                recogniser, audio, lambda ms: bar.update(ms // 1000 - bar.n)
            )
        found = (
            cuts.align(lines, words, levels)
            if lines
            else cuts.at_pauses(words, long_audio.spans(audio))
        )
        with output.open("w", encoding="utf-8") as table:
            tables.write_row(table, _COLUMNS)
            table.writelines(tables.row_text(_row(each)) for each in found)
        counts = Counter(each.status for each in found)
        self.stdout.write(
            f"{output}: " + ", ".join(f"{n} {status}" for status, n in counts.most_common())
        )
