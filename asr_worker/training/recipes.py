"""How long, how fast and on what a model trains. The presets are Huaman et al.'s (2026)."""

from dataclasses import dataclass, replace
from typing import Any

QUICK, VALIDATED, SILVER = NAMES = "quick", "validated", "silver"
POOLED, KL, LWF = METHODS = "pooled", "kl", "lwf"
# The folder, within the output, of a run that can be resumed.
UNFINISHED = "unfinished"
_PASSES_TO_OVERFIT = 5


@dataclass(frozen=True)
class Recipe:
    """The shares are of the whole run. Without `updates`, it makes `passes` over the data."""

    rate: float
    head_rate: float | None = None
    updates: int | None = None
    passes: int = 30
    update_seconds: float | None = None
    rising: float = 0.1
    falling: float = 0.5
    only_head: float = 0.0
    longest_ms: int = 30_000
    spontaneous_repeats: int = 1
    takes_silver: bool = False
    time_mask: float = 0.0
    channel_mask: float = 0.0
    dropouts: tuple[tuple[str, float], ...] = (("hidden", 0.1), ("feat_proj", 0.1), ("final", 0.1))
    frozen: float = 0.0
    """The share of the layers, from the lowest, that stays as it is."""
    largest_gradient: float = 1.0

    def for_passes(self, passes: float) -> Recipe:
        """Masks and dropout only slow a model down, until it hears its clips over and over."""
        if self.dropouts or passes < _PASSES_TO_OVERFIT:
            return self
        return replace(self, dropouts=Recipe.dropouts, time_mask=0.3, channel_mask=0.15)

    def share_of_rate(self, progress: float) -> float:
        return max(0.01, min(progress / self.rising, 1, (1 - progress) / self.falling))


PRETRAINING = Recipe(1e-4, updates=10_000, update_seconds=25 * 60, falling=0.9, longest_ms=15_000)

# Fitted weights are delicate: at three times these rates, the loss rises.
DISTILLING = Recipe(1e-5, head_rate=3e-5, passes=10, rising=0.05, falling=0.8, longest_ms=6_000)

_QUICK = Recipe(
    2e-4,
    head_rate=1e-3,
    rising=0.05,
    falling=0.7,
    longest_ms=10_000,
    dropouts=(),
    frozen=0.5,
    largest_gradient=20,
)
_XLSR = Recipe(
    5e-5,
    updates=20_000,
    update_seconds=12 * 60,
    falling=0.25,
    only_head=0.5,
    time_mask=0.75,
    channel_mask=0.25,
)
_BASE = Recipe(1e-4, longest_ms=20_000)
_WHISPER = Recipe(5e-6, updates=4_000, update_seconds=32 * 10)


def recipe_for(name: str, config: dict[str, Any]) -> Recipe:
    is_whisper = config.get("model_type") == "whisper"
    if name == QUICK:
        return Recipe(3e-5) if is_whisper else _QUICK
    if is_whisper:
        recipe = _WHISPER if name == VALIDATED else replace(_WHISPER, rate=1e-5, updates=15_000)
    elif config.get("do_stable_layer_norm"):
        recipe = _XLSR
    else:
        recipe = replace(_BASE, dropouts=(*_BASE.dropouts, ("attention", 0.1)))
        recipe = recipe if name == VALIDATED else _BASE
    return replace(recipe, spontaneous_repeats=3, takes_silver=name == SILVER)
