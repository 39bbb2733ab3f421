"""Choose what the new model and the drafting one are compared on, and read the verdict."""

import random
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from asr_worker.models import TrainingRun
from asr_worker.retraining.corpus import OWN
from asr_worker.training.examples import Example
from asr_worker.training.record import Record, marks
from speech.tables import write_row

Outcome = TrainingRun.Outcome
# About two hours. More would hardly narrow an interval, and would take a CPU as long as the run.
MOST_CLIPS = 1000
_COLUMNS = "path client_id age gender start_ms end_ms sentence"


def unheard(examples: Sequence[Example], records: Sequence[Record]) -> list[Example]:
    """A model of unknown training may have heard any import, and any prompt that was read."""
    if any(record.unknown for record in records):
        examples = [each for each in examples if each.file.parent.name == OWN and not each.is_read]
    marked = ((each, [marks(each)]) for each in examples)
    return [each for each, own in marked if not any(record.shared(own) for record in records)]


def as_corpus(examples: Sequence[Example], folder: Path) -> Path:
    folder.mkdir(exist_ok=True)
    chosen = random.Random(0).sample(examples, min(len(examples), MOST_CLIPS))
    for is_read, column in {True: "sentence_id", False: "prompt"}.items():
        with (folder / f"{column}.tsv").open("w", encoding="utf-8") as table:
            write_row(table, [*_COLUMNS.split(), column])
            for each in (each for each in chosen if each.is_read == is_read):
                about = (each.file, each.speaker, each.age, each.gender)
                write_row(table, [*about, *(each.span or (None, None)), each.text, ""])
    return folder


def outcome(dev: dict[str, Any] | None) -> str:
    """`dev` has the new model's result, and then the drafting model's."""
    if dev is None:
        return Outcome.UNTESTED
    new, old = dev["results"]
    if new["groups"][0]["cer"]["value"] >= old["groups"][0]["cer"]["value"]:
        return Outcome.NO_BETTER
    return Outcome.BETTER if (old["cer_above_best"]["low"] or 0) > 0 else Outcome.CLOSE
