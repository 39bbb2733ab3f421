"""A run's clock: its learning rate, its checks on dev, its checkpoints and its end."""

import math
import time
from collections.abc import Callable
from dataclasses import asdict, dataclass
from statistics import fmean
from typing import Any

from accelerate.utils import broadcast_object_list
from tqdm import tqdm
from transformers import TrainerCallback

from asr_worker.training.recipes import Recipe

_CHECKS = 4
# After its last update, a run makes a check, and hears dev again to fit an n-gram.
_CHECKS_AT_THE_END = 3
_SAVE_SECONDS = 300
_SECONDS_TO_WRITE = 10


@dataclass(frozen=True)
class Point:
    """The training loss since the point before, and the error on dev where it was measured."""

    update: int
    percent: int
    seconds: float
    loss: float | None
    dev: float | None


class Progress(TrainerCallback):
    """A run ends with its updates or its time, and the learning rate follows whichever leads."""

    def __init__(
        self,
        recipe: Recipe,
        started: float,
        seconds: float,
        check: Callable[[float], float | None],
        show: Callable[[list[Point]], None],
    ) -> None:
        """`check` gets the best error so far, and returns the error now."""
        self.recipe, self.started, self.seconds = recipe, started, seconds
        self.check, self.show = check, show
        self.points: list[Point] = []
        self.losses: list[float] = []
        self.share = self.first = self.saved = self.check_seconds = 0.0
        self.bar = tqdm(total=100, bar_format="{l_bar}{bar}| {remaining} left", disable=None)

    def head_rate(self, step: int) -> float:
        return self.recipe.share_of_rate(self.share)

    def body_rate(self, step: int) -> float:
        return self.head_rate(step) if self.share >= self.recipe.only_head else 0

    def _now(self) -> float:
        """Every process of a run must come to the same decisions, so one clock serves them all."""
        return float(broadcast_object_list([time.monotonic() - self.started])[0])

    def _mark(self, state: Any, is_checked: bool) -> None:
        before, dev = self._now(), None
        if is_checked:
            errors = [each.dev for each in self.points if each.dev is not None]
            dev = self.check(min(errors, default=math.inf))
            self.check_seconds = self._now() - before
        # An update now and then overflows, and is skipped.
        loss = fmean(finite) if (finite := list(filter(math.isfinite, self.losses))) else None
        self.points.append(Point(state.global_step, int(100 * self.share), self._now(), loss, dev))
        self.losses.clear()
        # The Trainer keeps this list in its checkpoints.
        state.log_history.append({"point": asdict(self.points[-1])})
        if state.is_world_process_zero:
            self.show(self.points)

    def _advance(self, state: Any) -> None:
        span = (
            self.seconds - self.first - _CHECKS_AT_THE_END * self.check_seconds - _SECONDS_TO_WRITE
        )
        of_time = (self._now() - self.first) / max(span, 1e-9)
        self.share = min(1, max(of_time, state.global_step / state.max_steps))
        self.bar.update(100 * self.share - self.bar.n)

    def on_train_begin(self, args: Any, state: Any, control: Any, **others: Any) -> None:
        self.points = [Point(**each["point"]) for each in state.log_history if "point" in each]
        if self.points:
            self.started -= self.points[-1].seconds
        else:
            self._mark(state, is_checked=True)
        self.first, self.saved = self.points[0].seconds, self._now()
        self._advance(state)

    def on_step_end(self, args: Any, state: Any, control: Any, **others: Any) -> None:
        before = self.share
        self._advance(state)
        control.should_training_stop = self.share == 1
        is_checked = self.share == 1 or int(before * _CHECKS) < int(self.share * _CHECKS)
        if self.share < 1 and (is_checked or self._now() - self.saved > _SAVE_SECONDS):
            control.should_save, self.saved = True, self._now()
        if is_checked or control.should_save or int(before * 60) < int(self.share * 60):
            self._mark(state, is_checked)

    def on_train_end(self, args: Any, state: Any, control: Any, **others: Any) -> None:
        self.bar.close()
