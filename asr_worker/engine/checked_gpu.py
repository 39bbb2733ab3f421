"""Packed batches only once they have agreed with the original: cards and drivers differ."""

import logging
from collections.abc import Callable

import numpy as np
import torch

from asr_worker.engine.agreement import NONE, Agreement
from asr_worker.engine.gpu import OnGpu
from asr_worker.engine.original import Original
from asr_worker.engine.stretches import Stretch
from asr_worker.engine.words import Symbols, Word

logger = logging.getLogger(__name__)


class CheckedGpu:
    cutting = OnGpu.cutting

    def __init__(self, original: Original, device: torch.device) -> None:
        self.original, self.device, self.packed = original, device, OnGpu(original, device)
        self.agreement = Agreement(original.spellings, ["packed"])
        self.route: OnGpu | Original = original

    @property
    def name(self) -> str:
        is_refused = self.agreement.verdict == NONE
        return self.route.name + (", because packed fp16 disagrees with it" if is_refused else "")

    @property
    def ahead_ms(self) -> int:
        return self.route.ahead_ms

    def _check(self, stretch: Stretch) -> None:
        expected = self.original.logits(stretch.samples)
        try:
            packed = self.packed.logits(stretch.samples)
        except RuntimeError:
            logger.exception("This card cannot run packed batches")
            packed = np.full_like(expected, np.nan)
        self.agreement.add(expected, {"packed": packed})
        if self.agreement.verdict == NONE:
            del self.packed
            self.original.model.to(self.device)
        elif self.agreement.verdict:
            self.route = self.packed

    def start(self, stretch: Stretch) -> Callable[[], Symbols]:
        if self.agreement.verdict is None:
            self._check(stretch)
        return self.route.start(stretch)

    def words(self, heard: list[Symbols]) -> list[Word]:
        return self.route.words(heard)
