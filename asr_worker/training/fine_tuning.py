"""Fine-tune a wav2vec2 model with CTC, on transformers' Trainer."""

import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import torch
from tqdm import tqdm
from transformers import (
    AutoFeatureExtractor,
    PrinterCallback,
    Trainer,
    TrainerCallback,
    TrainingArguments,
    Wav2Vec2ForCTC,
    set_seed,
)

from asr_worker.engine import pretrained
from asr_worker.engine.errors import ModelError
from asr_worker.engine.sources import Source
from asr_worker.training import alphabet
from asr_worker.training.examples import Example
from speech.audio import RATE

_PASSES = 30
_BODY_RATE, _HEAD_RATE = 1e-4, 1e-3
_RISING, _FALLING = 0.1, 0.5
_SETTINGS = {
    "ctc_loss_reduction": "mean",
    "ctc_zero_infinity": True,
    "apply_spec_augment": False,
    "attention_dropout": 0.0,
    "activation_dropout": 0.0,
    "layerdrop": 0.0,
}


class _Budget(TrainerCallback):
    """A run ends with its passes or its minutes, and the learning rate follows whichever leads."""

    def __init__(self, deadline: float) -> None:
        self.deadline, self.began, self.spent = deadline, time.monotonic(), 0.0
        self.bar = tqdm(total=100, bar_format="{l_bar}{bar}| {remaining} left", disable=None)

    def rate(self, step: int) -> float:
        return max(0.01, min(self.spent / _RISING, 1, (1 - self.spent) / _FALLING))

    def on_step_end(self, args: Any, state: Any, control: Any, **others: Any) -> None:
        of_time = (time.monotonic() - self.began) / max(self.deadline - self.began, 1e-9)
        self.spent = min(1, max(of_time, state.global_step / state.max_steps))
        self.bar.update(100 * self.spent - self.bar.n)
        control.should_training_stop = self.spent == 1

    def on_train_end(self, args: Any, state: Any, control: Any, **others: Any) -> None:
        self.bar.close()


def load_base(source: Source) -> tuple[Wav2Vec2ForCTC, Any, list[str]]:
    """Return a model, its feature extractor, and its letters if it has been fine-tuned before."""
    if (family := source.config.get("model_type")) != "wav2vec2":
        raise ModelError(f"training starts from wav2vec2, XLS-R or MMS, and this is {family}")
    model, missing = pretrained.load(Wav2Vec2ForCTC, source, **_SETTINGS)
    if lacking := [key for key in missing if not key.startswith("lm_head")]:
        raise ModelError(f"it has no {lacking[0]}")
    features = AutoFeatureExtractor.from_pretrained(source.location, trust_remote_code=False)
    return model, features, [] if missing else pretrained.spellings(source, model.config)


def fine_tune(
    base: tuple[Wav2Vec2ForCTC, Any, list[str]],
    examples: Sequence[Example],
    folder: Path,
    deadline: float,
) -> int:
    """Train until `deadline` at the latest, write the model to `folder`, and count the updates."""
    set_seed(0)
    model, features, known = base
    tokenizer = alphabet.tokenizer_for([each.text for each in examples], folder)
    alphabet.replace_head(model, tokenizer, known)
    model.freeze_feature_encoder()

    def inputs(batch: list[Example]) -> dict[str, torch.Tensor]:
        (example,) = batch  # One at a time, so that no work goes into padding.
        sound = features(example.samples(), sampling_rate=RATE, return_tensors="pt")
        labels = tokenizer(example.text, return_tensors="pt").input_ids
        return {"input_values": sound.input_values, "labels": labels}

    body = [each for each in model.wav2vec2.parameters() if each.requires_grad]
    groups = [{"params": body}, {"params": model.lm_head.parameters(), "lr": _HEAD_RATE}]
    optimiser, budget = torch.optim.AdamW(groups, _BODY_RATE, fused=True), _Budget(deadline)
    has_gpu = torch.cuda.is_available()
    trainer = Trainer(
        model,
        TrainingArguments(
            str(folder),
            per_device_train_batch_size=1,
            gradient_accumulation_steps=8 if has_gpu else 1,
            num_train_epochs=_PASSES,
            fp16=has_gpu,
            dataloader_pin_memory=has_gpu,
            remove_unused_columns=False,
            save_strategy="no",
            report_to="none",
            disable_tqdm=True,
        ),
        data_collator=inputs,
        train_dataset=examples,
        optimizers=(optimiser, torch.optim.lr_scheduler.LambdaLR(optimiser, budget.rate)),
        callbacks=[budget],
    )
    trainer.remove_callback(PrinterCallback)
    updates: int = trainer.train().global_step
    for part in (model, tokenizer, features):
        part.save_pretrained(folder)
    return updates
