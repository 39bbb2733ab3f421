"""What each kind of training does, from corpora on disk to a plan and a lesson."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from pathlib import Path

import numpy as np
from tqdm import tqdm

from asr_worker.engine import network, sources
from asr_worker.engine.loading import load_recogniser
from asr_worker.engine.sources import Source
from asr_worker.engine.words import sentence
from asr_worker.training import preparation, recipes
from asr_worker.training.ctc import Ctc
from asr_worker.training.cutting import cut
from asr_worker.training.distillation import Distillation
from asr_worker.training.examples import Example, for_training, of_train_speakers
from asr_worker.training.preparation import Split
from asr_worker.training.pretraining import Pretraining
from asr_worker.training.record import CLIPS, Record, marks
from asr_worker.training.run import Lesson
from asr_worker.training.setting import Corpora, Read, Setting
from asr_worker.training.whisper import WhisperLesson
from speech.errors import InputError
from speech.pauses import LONGEST_PIECE_MS

_SHORTEST_TO_MASK_MS = 1_000


@dataclass(frozen=True)
class Course:
    """`add_ngram` is given the finished model's folder and dev, and says what it did."""

    source: Source
    lesson: Lesson
    recipe: recipes.Recipe
    train: list[Example]
    dev: list[Example]
    record: Record
    add_ngram: Callable[[Path, Sequence[Example]], str] | None = None


def _record(source: Source, read: Read, train: list[Example]) -> Record:
    record, files = Record.of(source), {each.file for each in train}
    for name, examples in read.items():
        record = record.adding(name, [each for each in examples if each.file in files])
    return record


def _is_whisper(source: Source) -> bool:
    return bool(source.config["model_type"] == "whisper")


def _of_texts(
    source: Source,
    recipe: recipes.Recipe,
    method: str,
    split: Split,
    record: Record,
) -> Course:
    with sources.explained(source.name):
        if _is_whisper(source):
            return Course(source, WhisperLesson(source), recipe, *split, record)
        lesson = Ctc(source, [each.text for each in split[0]], recipe, method)
        return Course(source, lesson, recipe, *split, record, lesson.add_ngram)


def fine_tuning(
    setting: Setting, base: str, new: Corpora, old: Corpora, recipe_name: str, method: str
) -> Course:
    source, say = setting.located(base, "wav2vec2", "whisper"), setting.say
    recipe = recipes.recipe_for(recipe_name, source.config)
    if _is_whisper(source) and method in (recipes.KL, recipes.LWF):
        raise InputError(f"{method} needs a CTC model: for Whisper, pool the old data")
    is_ctc = "Wav2Vec2ForCTC" in (source.config.get("architectures") or [])
    aligner = base if is_ctc or _is_whisper(source) else setting.aligner
    read = setting.read(
        {**old, **new},
        source,
        lambda each: for_training(each, setting.convention, recipe.takes_silver),
    )

    def prepared(corpora: Corpora) -> Split:
        clips = [each for name in corpora for each in read[name]]
        train, dev = preparation.with_dev(
            preparation.shortened(
                clips,
                recipe.longest_ms,
                lambda: load_recogniser(aligner, setting.cache),
                say,
                is_cheap=is_ctc,
            )
        )
        if not train:
            raise InputError(f"there is no transcribed clip to train on in {', '.join(corpora)}")
        # On what the base has learnt, no checkpoint beats it, and an n-gram seems of little use.
        heard = Record.of(source).heard[CLIPS]
        unheard = [each for each in dev if marks(each)[CLIPS] not in heard]
        return preparation.weighted(train, recipe), unheard or (dev if corpora is new else [])

    train, dev = preparation.pooled(*(prepared(each) for each in (new, old) if each))
    recipe = recipe.for_passes(setting.hearable_ms(source) / sum(e.length_ms for e in set(train)))
    return _of_texts(source, recipe, method, (train, dev), _record(source, read, train))


def _windows(example: Example, longest_ms: int) -> list[Example]:
    edges = np.linspace(0, example.length_ms, -(-example.length_ms // longest_ms) + 1, dtype=int)
    spans = list(pairwise(edges.tolist()))
    if len(spans) == 1:
        return [example]
    return [replace(example, span=span, length_ms=span[1] - span[0]) for span in spans]


def _parted(read: Read, parts: Callable[[list[Example]], list[Example]]) -> Split:
    clips = [
        each for own in read.values() for each in own if each.length_ms >= _SHORTEST_TO_MASK_MS
    ]
    train, dev = preparation.with_dev(parts(clips))
    if not train:
        raise InputError(f"there is no speech of train speakers in {', '.join(read)}")
    return train, dev


def _in_windows(read: Read, recipe: recipes.Recipe) -> Split:
    return _parted(
        read, lambda clips: [w for each in clips for w in _windows(each, recipe.longest_ms)]
    )


def pretraining(setting: Setting, base: str, corpora: Corpora) -> Course:
    source, recipe = setting.located(base, "wav2vec2"), recipes.PRETRAINING
    read = setting.read(corpora, source, lambda each: of_train_speakers(each, teaches_words=False))
    train, dev = _in_windows(read, recipe)
    with sources.explained(base):
        lesson = Pretraining(source)
    return Course(source, lesson, recipe, train, dev, _record(source, read, train))


def distilling(setting: Setting, teacher: str, corpora: Corpora) -> Course:
    source, recipe = setting.located(teacher), recipes.DISTILLING
    if not network.describes(source.config):
        raise InputError("only wav2vec2, XLS-R and MMS can be pruned: name a student with --base")
    read = setting.read(corpora, source, lambda each: of_train_speakers(each, teaches_words=True))
    # A student keeps only what its audio needed, so a small corpus must not be drowned.
    train, dev = preparation.pooled(*(_in_windows({name: read[name]}, recipe) for name in read))
    with sources.explained(teacher):
        lesson = Distillation(source, train)
    return Course(source, lesson, recipe, train, dev, _record(source, read, train))


def from_transcripts(setting: Setting, teacher: str, base: str, corpora: Corpora) -> Course:
    """Fine-tune any student on what any teacher writes."""
    source, taught = setting.located(base, "wav2vec2", "whisper"), setting.located(teacher)
    recipe = recipes.recipe_for(recipes.QUICK, source.config)
    read = setting.read(corpora, source, lambda each: of_train_speakers(each, teaches_words=True))

    def transcribed(clips: list[Example]) -> list[Example]:
        heard = load_recogniser(teacher, setting.cache).transcribe((e, e.blocks) for e in clips)
        parts = []
        for clip, words in tqdm(heard, "Transcribing", len(clips), leave=False, disable=None):
            if isinstance(words, Exception):
                raise InputError(f"{taught.name} failed on {clip.file}: {words}") from words
            text = setting.convention.normalise(sentence(words))
            parts += cut(replace(clip, text=text), words, recipe.longest_ms)
        return [each for each in parts if each.text and each.length_ms <= LONGEST_PIECE_MS]

    train, dev = _parted(read, transcribed)
    record = Record.of(taught) | _record(source, read, train)
    return _of_texts(source, recipe, "", (train, dev), record)
