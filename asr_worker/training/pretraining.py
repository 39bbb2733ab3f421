"""Continue wav2vec2's contrastive pre-training, which needs no transcripts."""

from collections.abc import Sequence
from pathlib import Path
from statistics import fmean
from typing import Any

import numpy as np
import torch
from torch import Tensor
from transformers import Wav2Vec2ForPreTraining
from transformers.models.wav2vec2 import modeling_wav2vec2

from asr_worker.engine import pretrained
from asr_worker.engine.errors import ModelError
from asr_worker.engine.network import OVERHANG
from asr_worker.engine.sources import Source
from asr_worker.training.examples import Example
from speech.audio import RATE
from speech.pauses import FRAME

_MASKED_SHARE, _MASK_FRAMES = 0.65, 10
_OWN_PARTS = ("quantizer.", "project_q.", "project_hid.")


class Pretraining:
    """A fine-tuned model has lost its codebook, and gets a new one."""

    def __init__(self, source: Source) -> None:
        self.model, missing = pretrained.load(
            Wav2Vec2ForPreTraining,
            source,
            apply_spec_augment=True,
            mask_time_prob=_MASKED_SHARE,
            mask_feature_prob=0.0,
            layerdrop=0.0,
        )
        if lacking := [key for key in missing if not key.startswith(_OWN_PARTS)]:
            raise ModelError(f"it has no {lacking[0]}")
        self.model.freeze_feature_encoder()
        self.features = pretrained.features(source)

    def head(self) -> list[torch.nn.Parameter]:
        return [p for name, p in self.model.named_parameters() if name.startswith(_OWN_PARTS)]

    def inputs(self, batch: list[Example]) -> dict[str, Tensor]:
        """Every clip is cropped to the shortest, as in fairseq, so that nothing is padding."""
        sounds = [each.samples() for each in batch]
        length = min(map(len, sounds))
        starts = [np.random.randint(len(each) - length + 1) for each in sounds]
        cropped = [each[at : at + length] for each, at in zip(sounds, starts, strict=True)]
        values = self.features(cropped, sampling_rate=RATE, return_tensors="pt").input_values
        shape = len(batch), (length - OVERHANG) // FRAME
        masked = modeling_wav2vec2._compute_mask_indices(
            shape, _MASKED_SHARE, _MASK_FRAMES, None, 2
        )
        others = modeling_wav2vec2._sample_negative_indices(
            shape, self.model.config.num_negatives, masked
        )
        return {
            "input_values": values,
            "mask_time_indices": torch.from_numpy(masked),
            "sampled_negative_indices": torch.from_numpy(others),
        }

    def loss(self, model: Any, inputs: dict[str, Tensor]) -> Tensor:
        loss: Tensor = model(**inputs).loss / inputs["mask_time_indices"].sum()
        return loss

    def dev_error(self, examples: Sequence[Example]) -> float:
        """Return the loss for each masked frame, under the same masks every time."""
        state, losses = np.random.get_state(), []
        np.random.seed(0)
        for example in examples:
            inputs = {k: v.to(self.model.device) for k, v in self.inputs([example]).items()}
            losses.append(self.loss(self.model, inputs).item())
        np.random.set_state(state)
        return fmean(losses)

    def save(self, folder: Path) -> None:
        for part in (self.features, self.model):
            part.save_pretrained(folder)
