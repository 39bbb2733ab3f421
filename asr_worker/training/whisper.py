"""Fine-tune Whisper."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import torch
from torch import Tensor

from asr_worker.engine.reading import Reader
from asr_worker.engine.recogniser import Recogniser
from asr_worker.engine.sources import Source
from asr_worker.engine.whisper import Whisper
from asr_worker.engine.words import sentence
from asr_worker.training.augmentation import augmented
from asr_worker.training.examples import Example
from speech.audio import RATE
from speech.scoring import error_rates
from speech.spelling import bare


class WhisperLesson:
    def __init__(self, source: Source) -> None:
        self.route = Whisper(source, torch.device("cpu"))
        self.model, self.processor = self.route.model, self.route.processor
        self.processor.tokenizer.set_prefix_tokens(**self.route.prefix, predict_timestamps=False)
        self.model.generation_config.update(**self.route.prefix, allow_custom_entries=True)

    def head(self) -> list[torch.nn.Parameter]:
        return list(self.model.proj_out.parameters())

    def inputs(self, batch: list[Example]) -> dict[str, Tensor]:
        window = self.processor.feature_extractor.n_samples
        # Slowing a long clip down would push its last words out of the window.
        sounds = [each.samples() for each in batch]
        sounds = [own if len(other := augmented(own)) > window else other for own in sounds]
        text = self.processor.tokenizer(
            [f" {each.text}" for each in batch],
            padding=True,
            truncation=True,
            max_length=self.model.config.max_target_positions,
            return_tensors="pt",
        )
        # The model puts the first token back by itself.
        labels = text.input_ids.masked_fill(text.attention_mask == 0, -100)[:, 1:]
        return {**self.processor(sounds, sampling_rate=RATE, return_tensors="pt"), "labels": labels}

    def loss(self, model: Any, inputs: dict[str, Tensor]) -> Tensor:
        loss: Tensor = model(**inputs).loss
        return loss

    def dev_error(self, examples: Sequence[Example]) -> float:
        recognise = Recogniser(self.route, Reader(), "").recognise
        heard = ((each.text, bare(sentence(recognise(each.blocks)))) for each in examples)
        return error_rates(heard).cer

    def save(self, folder: Path) -> None:
        for part in (self.processor, self.model):
            part.save_pretrained(folder)
