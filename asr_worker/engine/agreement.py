"""Whether an export hears what its original hears."""

from collections.abc import Sequence

import numpy as np

from asr_worker.engine.words import Numbers, probabilities

# Rounding alone moves a fine-tuned model by under 0.1, and one that is unsure by twice that.
MOST_DISTANCE = 0.3
# How much further from the original a faster export may be than the closest one.
_LEEWAY, _NEGLIGIBLE = 1.6, 0.02
_FRAMES_TO_PASS = 100
# A refusal is for good, so one clip of noise, on which any model wavers, must not bring it.
_FRAMES_TO_FAIL = 250

NONE = "none"


class Agreement:
    """An export's distance is the share of probability, or of frames, that goes to other symbols.

    Only frames where some model writes count: an export that never writes agrees on the rest.
    """

    def __init__(self, spellings: Sequence[str], exports: Sequence[str]) -> None:
        self.is_letter = np.array([bool(spelling.strip()) for spelling in spellings])
        self.frames, self.apart = 0, {name: np.zeros(2) for name in exports}

    def add(self, original: Numbers, exported: dict[str, Numbers]) -> None:
        best = [logits.argmax(axis=1) for logits in (original, *exported.values())]
        written = self.is_letter[best].any(axis=0)
        self.frames += int(written.sum())
        for (name, logits), own_best in zip(exported.items(), best[1:], strict=True):
            moved = np.abs(probabilities(original) - probabilities(logits)).sum(axis=1) / 2
            measures = np.stack([np.nan_to_num(moved, nan=1), own_best != best[0]])
            self.apart[name] += measures[:, written].sum(axis=1)

    @property
    def distances(self) -> dict[str, float]:
        return {name: float(each.max()) / max(self.frames, 1) for name, each in self.apart.items()}

    @property
    def verdict(self) -> str | None:
        """Return the first export that agrees, or `NONE`. It is None until there is speech."""
        allowed = min(MOST_DISTANCE, _LEEWAY * min(self.distances.values()) + _NEGLIGIBLE)
        first = next((name for name, each in self.distances.items() if each <= allowed), NONE)
        needed = _FRAMES_TO_FAIL if first == NONE else _FRAMES_TO_PASS
        return first if self.frames >= needed else None
