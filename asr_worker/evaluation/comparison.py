"""Run each model on each test set that it has not been trained on."""

import time
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from tqdm import tqdm

from asr_worker.engine import sources
from asr_worker.engine.loading import load_recogniser
from asr_worker.engine.recogniser import Recogniser
from asr_worker.engine.words import sentence
from asr_worker.evaluation.results import Result, score
from asr_worker.training import record
from asr_worker.training.examples import Example, length_ms
from speech import intervals
from speech.convention import Convention
from speech.errors import InputError
from speech.scoring import Edits

# Enough speech for a new export's check, which is no part of its speed.
_WARMING_CLIPS = 4


@dataclass
class Trial:
    """A test set, and each model's result on it."""

    name: str
    examples: Sequence[Example]
    is_out_of_domain: bool
    results: list[Result] = field(default_factory=list)
    counted: list[tuple[Result, list[Edits]]] = field(default_factory=list)

    @cached_property
    def seconds(self) -> float:
        """Reading every clip here finds a damaged one before any model has run."""
        total = 0
        for example in self.examples:
            try:
                total += length_ms(example)
            except InputError as error:
                raise InputError(f"{example.file}: {error}") from error
        return total / 1000

    @cached_property
    def marks(self) -> list[dict[str, str]]:
        return list(map(record.marks, self.examples))


def _heard(recogniser: Recogniser, examples: Sequence[Example], name: str) -> list[str]:
    results = recogniser.transcribe((each.file, each.blocks) for each in examples)
    texts = []
    for file, words in tqdm(results, name, len(examples), leave=False, unit=" clips", disable=None):
        if isinstance(words, Exception):
            raise InputError(f"{name} failed on {file}: {words}") from words
        texts.append(sentence(words))
    return texts


def _run(recogniser: Recogniser, trial: Trial, result: Result, convention: Convention) -> None:
    started = time.perf_counter()
    texts = _heard(recogniser, trial.examples, result.model)
    result.speed = round(trial.seconds / (time.perf_counter() - started), 1)
    result.route = recogniser.route.name
    heard = list(map(convention.normalise, texts))
    counted = score(result, trial.examples, heard, trial.is_out_of_domain, convention)
    trial.counted.append((result, counted))


def _against_the_best(trial: Trial) -> None:
    ranked = sorted(trial.counted, key=lambda each: each[0].groups[0].cer.value)
    for result, counted in ranked[1:]:
        pairs = zip(counted, ranked[0][1], strict=True)
        result.cer_above_best = intervals.ratio(
            [own.of_characters - best.of_characters for own, best in pairs],
            [each.characters for each in counted],
            [each.speaker for each in trial.examples],
        )


def _labelled(names: Sequence[str], cache: Path) -> list[tuple[str, str, record.Record]]:
    """Find every model first, so that a mistyped name costs no wait."""
    located = []
    for name in dict.fromkeys(names):
        with sources.explained(name):
            located.append((name, sources.locate(name, cache)))
    public = [source.name for _, source in located]
    return [
        (
            name,
            source.name if public.count(source.name) == 1 else f"{source.name} ({number})",
            record.Record.of(source),
        )
        for number, (name, source) in enumerate(located, 1)
    ]


def compare(
    names: Sequence[str],
    trials: Sequence[Trial],
    convention: Convention,
    cache: Path,
    allow_shared_speakers: bool = False,
) -> None:
    """Add each model's result to each trial. One model is in memory at a time."""
    models = _labelled(names, cache)
    for trial in trials:
        if not trial.seconds:
            raise InputError(f"{trial.name} has no audio with a transcript to test on")
    tolerated = {record.SPEAKERS} if allow_shared_speakers else set()
    for name, label, trained_on in models:
        recogniser = None
        for trial in trials:
            shared = trained_on.shared(trial.marks)
            result = Result(label, trained_on.unknown, shared, bool(shared.keys() - tolerated))
            trial.results.append(result)
            if not result.is_refused:
                if recogniser is None:
                    recogniser = load_recogniser(name, cache)
                    _heard(recogniser, trial.examples[:_WARMING_CLIPS], label)
                _run(recogniser, trial, result, convention)
    for trial in trials:
        _against_the_best(trial)
