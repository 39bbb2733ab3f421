"""Choose each frame's symbol: the likeliest, or by a beam search with the model's n-gram."""

import json
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from asr_worker.engine.errors import ModelError
from asr_worker.engine.search import Search, Weights
from asr_worker.engine.sources import NGRAM, NGRAM_WEIGHTS
from asr_worker.engine.stretches import Frames
from asr_worker.engine.words import Numbers, Symbols, probabilities


class Decoder:
    """Any number of threads may use it at once."""

    def __init__(self, folder: Path, spellings: Sequence[str]) -> None:
        self.search, self.writes = None, np.array([each != "" for each in spellings])
        if (file := folder / NGRAM_WEIGHTS).exists():
            self.weights = Weights(**json.loads(file.read_bytes()))
            self.search = Search(folder / NGRAM, spellings)

    def symbols(self, logits: Numbers, places: Frames) -> Symbols:
        if not np.isfinite(likelihoods := probabilities(logits)).all():
            raise ModelError("the model's arithmetic overflowed on this audio")
        best = self.search.path(likelihoods, self.weights) if self.search else logits.argmax(axis=1)
        return Symbols.of(likelihoods, best, places, self.writes)
