"""Train on transformers' Trainer: keep the best weights, and resume after a kill."""

import hashlib
import math
import shutil
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate
from pathlib import Path
from statistics import fmean
from typing import Any, Protocol

import torch
from safetensors.torch import load_model, save_model
from torch import Tensor
from transformers import PrinterCallback, Trainer, TrainerCallback, TrainingArguments

from asr_worker.training.progress import Point, Progress
from asr_worker.training.recipes import UNFINISHED, Recipe
from speech.errors import InputError

# On a CPU, the checks on dev then take about a twentieth of a timed run.
_DEV_SECONDS_A_SECOND, _LEAST_DEV_SECONDS, _MOST_DEV_SECONDS = 0.08, 30, 3600
_CLIPS_ON_A_GPU = 8
_LOADERS_FOR_A_GPU, _LOADERS_FOR_A_CPU = 4, 0


class Lesson(Protocol):
    """A model, and what it is to learn."""

    model: Any

    def head(self) -> list[torch.nn.Parameter]: ...

    def inputs(self, batch: list[Any]) -> dict[str, Tensor]: ...

    def loss(self, model: Any, inputs: dict[str, Tensor]) -> Tensor:
        """`model` is the lesson's own, as the Trainer has wrapped it."""

    def dev_error(self, examples: Sequence[Any]) -> float: ...

    def save(self, folder: Path) -> None: ...


@dataclass(frozen=True)
class Plan:
    """`started` is on the monotonic clock. `identity` is the data and settings of this run."""

    train: Sequence[Any]
    dev: Sequence[Any]
    recipe: Recipe
    folder: Path
    started: float
    seconds: float
    identity: object


class _Trainer(Trainer):
    lesson: Lesson
    progress: Progress

    def compute_loss(self, model: Any, inputs: Any, *others: Any, **more: Any) -> Tensor:
        loss = self.lesson.loss(model, inputs)
        self.progress.losses.append(loss.item())
        return loss


class _SkipOverflows(TrainerCallback):
    """One gradient that is not a number would ruin every weight. Only fp16 checks by itself."""

    def on_pre_optimizer_step(self, *others: Any, model: Any = None, **more: Any) -> None:
        gradients = [each.grad for each in model.parameters() if each.grad is not None]
        if not torch.nn.utils.get_total_norm(gradients).isfinite():
            model.zero_grad()


def _claim(plan: Plan) -> None:
    """A checkpoint of another run would put data in the model that its record does not list."""
    digest = hashlib.sha256(repr((plan.recipe, plan.identity)).encode()).hexdigest()
    mark = plan.folder / UNFINISHED / "run"
    mark.parent.mkdir(parents=True, exist_ok=True)
    if not mark.exists():
        mark.write_text(digest)
    elif mark.read_text() != digest:
        raise InputError(
            f"{plan.folder} holds a run with other data or settings: choose a new folder"
        )


def _checkpoint(scratch: Path) -> str | None:
    """The Trainer writes its state last, so a checkpoint that has one is whole."""
    whole = [state.parent for state in scratch.glob("checkpoint-*/trainer_state.json")]
    return max(map(str, whole), key=lambda name: int(name.rpartition("-")[2]), default=None)


def _arguments(plan: Plan) -> TrainingArguments:
    has_gpu, recipe = torch.cuda.is_available(), plan.recipe
    has_bf16 = has_gpu and torch.cuda.is_bf16_supported(including_emulation=False)
    loaders = _LOADERS_FOR_A_GPU if has_gpu else _LOADERS_FOR_A_CPU
    arguments = TrainingArguments(
        str(plan.folder / UNFINISHED),
        # On a CPU, no work then goes into padding.
        per_device_train_batch_size=_CLIPS_ON_A_GPU if has_gpu else 1,
        num_train_epochs=recipe.passes,
        max_steps=recipe.updates or -1,
        max_grad_norm=recipe.largest_gradient,
        use_cpu=not has_gpu,
        bf16=has_bf16,
        fp16=has_gpu and not has_bf16,
        dataloader_num_workers=loaders,
        # Any other way would pickle the lesson, with its models, for each loader and each pass.
        dataloader_multiprocessing_context="fork" if loaders else None,
        dataloader_pin_memory=has_gpu,
        ddp_find_unused_parameters=True,
        remove_unused_columns=False,
        save_strategy="no",
        save_total_limit=1,
        logging_strategy="no",
        report_to="none",
        disable_tqdm=True,
    )
    # A run against the clock needs many updates more than it needs large ones.
    if recipe.update_seconds and math.isinf(plan.seconds):
        clips = 1000 * recipe.update_seconds / fmean(each.length_ms for each in plan.train)
        at_once = arguments.per_device_train_batch_size * arguments.world_size
        arguments.gradient_accumulation_steps = max(1, round(clips / at_once))
    return arguments


def for_speech(plan: Plan) -> Plan:
    """Add its clips to a plan's identity, and keep as much dev as there is time to hear."""
    # Not the cuts: a model's first export moves them by a frame.
    clips = sorted({(each.file.name, word) for each in plan.train for word in each.text.split(" ")})
    seconds = math.inf if torch.cuda.is_available() else _DEV_SECONDS_A_SECOND * plan.seconds
    most_ms = 1000 * min(max(seconds, _LEAST_DEV_SECONDS), _MOST_DEV_SECONDS)
    ends = accumulate(each.length_ms for each in plan.dev)
    dev = [each for each, end in zip(plan.dev, ends, strict=True) if end - each.length_ms < most_ms]
    return replace(plan, dev=dev, identity=(clips, plan.identity))


def run(
    lesson: Lesson,
    plan: Plan,
    show: Callable[[list[Point]], None],
    conclude: Callable[[list[Point], list[Any]], None],
) -> None:
    """Leave the best model in the plan's folder. Of several processes, only the first writes."""
    model, recipe, arguments = lesson.model, plan.recipe, _arguments(plan)
    scratch, dev = plan.folder / UNFINISHED, list(plan.dev)
    best, is_first = scratch / "best.safetensors", arguments.process_index == 0
    with arguments.main_process_first():
        _claim(plan)

    def check(least: float) -> float | None:
        if not dev:
            return None
        model.eval()
        with torch.no_grad():
            error = lesson.dev_error(dev)
        if error <= least and is_first:
            save_model(model, str(scratch / "new"))
            (scratch / "new").replace(best)
        return error if math.isfinite(error) else None

    progress, head = Progress(recipe, plan.started, plan.seconds, check, show), lesson.head()
    body = [p for p in model.parameters() if p.requires_grad and not any(p is h for h in head)]
    groups: list[dict[str, Any]] = [
        {"params": body},
        {"params": head, "lr": recipe.head_rate or recipe.rate},
    ]
    model.to(arguments.device)
    optimiser = torch.optim.AdamW(groups, recipe.rate, fused=True)
    rates = torch.optim.lr_scheduler.LambdaLR(optimiser, [progress.body_rate, progress.head_rate])
    trainer = _Trainer(
        model,
        arguments,
        data_collator=lesson.inputs,
        train_dataset=plan.train,
        optimizers=(optimiser, rates),
        callbacks=[progress, _SkipOverflows()],
    )
    trainer.lesson, trainer.progress, trainer.model_accepts_loss_kwargs = lesson, progress, False
    trainer.remove_callback(PrinterCallback)
    trainer.train(_checkpoint(scratch))
    if is_first:
        if best.exists():
            load_model(model, best)
        model.eval()
        # The record first: weights without one would pass for a model of unknown training.
        conclude(progress.points, dev)
        lesson.save(plan.folder)
        shutil.rmtree(scratch)
