"""Choose each frame's symbol: the likeliest, or by a beam search with the model's n-gram."""

import json
import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from importlib.util import find_spec
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from asr_worker.engine.errors import ModelError
from asr_worker.engine.sources import NGRAM, NGRAM_WEIGHTS
from asr_worker.engine.stretches import Frames
from asr_worker.engine.words import Numbers, Symbols, probabilities
from speech.ngrams import SPACE

_BEAM, _SYMBOLS_TRIED, _LEEWAY = 24, 8, 12


@dataclass(frozen=True)
class Weights:
    """Added to a path's log probability: its n-gram's log10 so often, and these for each frame."""

    ngram: float
    blank: float
    space: float

    def write(self, folder: Path) -> None:
        (folder / NGRAM_WEIGHTS).write_text(json.dumps(asdict(self)))


@contextmanager
def _silenced() -> Iterator[None]:
    """KenLM draws a progress bar from C++, with no switch that Python can reach."""
    with Path(os.devnull).open("w") as nowhere, os.fdopen(os.dup(2), "w") as before:
        os.dup2(nowhere.fileno(), 2)
        try:
            yield
        finally:
            os.dup2(before.fileno(), 2)


def can_search() -> bool:
    return find_spec("flashlight") is not None


class Search:
    def __init__(self, arpa: Path, spellings: Sequence[str]) -> None:
        from flashlight.lib.text.decoder.kenlm import KenLM
        from flashlight.lib.text.dictionary import Dictionary

        self.blank, self.space = spellings.index(""), spellings.index(" ")
        names = [each.replace(" ", SPACE) or f"<{at}>" for at, each in enumerate(spellings)]
        with _silenced():
            self.ngram = KenLM(str(arpa), Dictionary(names))

    def path(self, likelihoods: Numbers, weights: Weights) -> NDArray[np.int64]:
        from flashlight.lib.text import decoder

        scores = np.log(np.maximum(likelihoods, 1e-30), dtype=np.float32, order="C")
        scores[:, self.blank] += weights.blank
        scores[:, self.space] += weights.space
        options = decoder.LexiconFreeDecoderOptions(
            _BEAM, _SYMBOLS_TRIED, _LEEWAY, weights.ngram, 0, True, decoder.CriterionType.CTC
        )
        search = decoder.LexiconFreeDecoder(options, self.ngram, self.space, self.blank, [])
        found = search.decode(scores.ctypes.data, *scores.shape)
        # It puts a space before the first frame, and one after the last.
        return np.array(max(found, key=lambda each: each.score).tokens[1:-1])


class Decoder:
    """Any number of threads may use it at once."""

    def __init__(self, folder: Path, spellings: Sequence[str]) -> None:
        self.search, self.writes = None, np.array([each != "" for each in spellings])
        if (file := folder / NGRAM_WEIGHTS).exists():
            if not can_search():
                raise ModelError(
                    f"its n-gram needs flashlight-text: install that, or delete {file.name}"
                )
            self.weights = Weights(**json.loads(file.read_bytes()))
            self.search = Search(folder / NGRAM, spellings)

    def symbols(self, logits: Numbers, places: Frames) -> Symbols:
        if not np.isfinite(likelihoods := probabilities(logits)).all():
            raise ModelError("the model's arithmetic overflowed on this audio")
        best = self.search.path(likelihoods, self.weights) if self.search else logits.argmax(axis=1)
        return Symbols.of(likelihoods, best, places, self.writes)
