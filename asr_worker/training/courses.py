"""What each kind of training does, from corpora on disk to a plan and a lesson."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from itertools import pairwise
from pathlib import Path

import numpy as np
from transformers import set_seed

from asr_worker.engine import sources
from asr_worker.engine.errors import ModelError
from asr_worker.engine.loading import load_recogniser
from asr_worker.engine.sources import Source
from asr_worker.training import preparation, recipes
from asr_worker.training.ctc import Ctc
from asr_worker.training.examples import Example, for_pretraining, for_training
from asr_worker.training.pretraining import Pretraining
from asr_worker.training.record import Record
from asr_worker.training.run import Lesson
from asr_worker.training.whisper import WhisperLesson
from speech.convention import Convention
from speech.errors import InputError

# Each corpus's name, and where it is unpacked.
Corpora = Mapping[str, Path]

_SHORTEST_TO_MASK_MS = 1_000


@dataclass(frozen=True)
class Setting:
    """`aligner` cuts long clips where the base model cannot yet recognise anything."""

    base: str
    aligner: str
    cache: Path
    convention: Convention
    say: Callable[[str], None]


@dataclass(frozen=True)
class Course:
    source: Source
    lesson: Lesson
    recipe: recipes.Recipe
    train: list[Example]
    dev: list[Example]
    record: Record


def _located(setting: Setting, *families: str) -> Source:
    set_seed(0)
    with sources.explained(setting.base):
        source = sources.locate(setting.base, setting.cache)
        if (family := source.config.get("model_type")) not in families:
            raise ModelError(f"it is {family}, and this takes {' or '.join(families)}")
        return source


def _record(source: Source, read: Mapping[str, list[Example]], train: list[Example]) -> Record:
    record, files = Record.of(source), {each.file for each in train}
    for name, examples in read.items():
        record = record.adding(name, [each for each in examples if each.file in files])
    return record


def fine_tuning(
    setting: Setting, new: Corpora, old: Corpora, recipe_name: str, method: str
) -> Course:
    source, say = _located(setting, "wav2vec2", "whisper"), setting.say
    recipe = recipes.recipe_for(recipe_name, source.config)
    is_whisper = source.config["model_type"] == "whisper"
    if is_whisper and method in (recipes.KL, recipes.LWF):
        raise InputError(f"{method} needs a CTC model: for Whisper, pool the old data")
    can_recognise = is_whisper or "Wav2Vec2ForCTC" in (source.config.get("architectures") or [])
    aligner = setting.base if can_recognise else setting.aligner
    read = {
        name: preparation.measured(for_training(each, setting.convention, recipe.takes_silver), say)
        for name, each in {**old, **new}.items()
    }

    def prepared(corpora: Corpora) -> tuple[list[Example], list[Example]]:
        clips = [each for name in corpora for each in read[name]]
        train, dev = preparation.with_dev(
            preparation.shortened(
                clips, recipe.longest_ms, lambda: load_recogniser(aligner, setting.cache), say
            )
        )
        if not train:
            raise InputError(f"there is no transcribed clip to train on in {', '.join(corpora)}")
        return preparation.weighted(train, recipe), dev

    train, dev = prepared(new)
    if old:
        old_train, old_dev = prepared(old)
        train = preparation.pooled(train, old_train)
        dev = [each for pair in zip(dev, old_dev, strict=False) for each in pair] or dev or old_dev
    with sources.explained(setting.base):
        texts = [each.text for each in train]
        lesson: Lesson = WhisperLesson(source) if is_whisper else Ctc(source, texts, recipe, method)
    return Course(source, lesson, recipe, train, dev, _record(source, read, train))


def _windows(example: Example, longest_ms: int) -> list[Example]:
    edges = np.linspace(0, example.length_ms, -(-example.length_ms // longest_ms) + 1, dtype=int)
    spans = list(pairwise(edges.tolist()))
    if len(spans) == 1:
        return [example]
    return [replace(example, span=span, length_ms=span[1] - span[0]) for span in spans]


def pretraining(setting: Setting, corpora: Corpora) -> Course:
    source, recipe = _located(setting, "wav2vec2"), recipes.PRETRAINING
    read = {
        name: preparation.measured(for_pretraining(each), setting.say)
        for name, each in corpora.items()
    }
    clips = [
        each for own in read.values() for each in own if each.length_ms >= _SHORTEST_TO_MASK_MS
    ]
    windows = [window for each in clips for window in _windows(each, recipe.longest_ms)]
    train, dev = preparation.with_dev(windows)
    if not train:
        raise InputError(f"there is no audio of train speakers in {', '.join(corpora)}")
    with sources.explained(setting.base):
        lesson = Pretraining(source)
    return Course(source, lesson, recipe, train, dev, _record(source, read, train))
