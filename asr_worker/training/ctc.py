"""Fine-tune wav2vec2, XLS-R or MMS with CTC, and keep it from forgetting."""

import tempfile
from collections.abc import Iterable, Sequence
from copy import deepcopy
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional
from transformers import Wav2Vec2ForCTC

from asr_worker.engine import pretrained
from asr_worker.engine.errors import ModelError
from asr_worker.engine.sources import Source
from asr_worker.engine.words import Symbols, read_frames, sentence
from asr_worker.training import alphabet
from asr_worker.training.augmentation import augmented
from asr_worker.training.examples import Example
from asr_worker.training.recipes import KL, LWF, Recipe
from speech.audio import RATE
from speech.scoring import error_rates

_KL_SHARE = 0.3
_LWF_TEMPERATURE = 2


def _divergence(logits: Tensor, wanted: Tensor, is_real: Tensor, temperature: float = 1) -> Tensor:
    """Summed over the frames that are not padding."""
    own, theirs = (
        (each[is_real].float() / temperature).log_softmax(1) for each in (logits, wanted)
    )
    return temperature**2 * functional.kl_div(own, theirs, reduction="sum", log_target=True)


class Ctc:
    def __init__(self, source: Source, texts: Iterable[str], recipe: Recipe, method: str) -> None:
        self.model, missing = pretrained.load(
            Wav2Vec2ForCTC,
            source,
            ctc_loss_reduction="mean",
            ctc_zero_infinity=True,
            apply_spec_augment=True,
            mask_time_prob=recipe.time_mask,
            mask_feature_prob=recipe.channel_mask,
            mask_feature_length=min(64, source.config.get("hidden_size", 768) // 4),
            attention_dropout=recipe.attention_dropout,
            activation_dropout=0.0,
            layerdrop=0.0,
        )
        if lacking := [key for key in missing if not key.startswith("lm_head")]:
            raise ModelError(f"it has no {lacking[0]}")
        if missing and method in (KL, LWF):
            raise ModelError("it is not fine-tuned, so it has nothing to remember")
        known = [] if missing else pretrained.spellings(source, self.model.config)
        self.features = pretrained.features(source)
        with tempfile.TemporaryDirectory() as folder:
            self.tokenizer = alphabet.tokenizer_for([*texts, *map(str.lower, known)], Path(folder))
        alphabet.replace_head(self.model, self.tokenizer, known)
        self.model.freeze_feature_encoder()
        self.method, self.hidden = method, torch.empty(0)
        if method in (KL, LWF):
            self.before = deepcopy(self.model).eval().requires_grad_(False)
            self.model.lm_head.register_forward_pre_hook(self._note_hidden)

    def _note_hidden(self, head: Any, given: tuple[Tensor]) -> None:
        (self.hidden,) = given

    def head(self) -> list[torch.nn.Parameter]:
        return list(self.model.lm_head.parameters())

    def inputs(self, batch: list[Example]) -> dict[str, Tensor]:
        sounds = [augmented(each.samples()) for each in batch]
        padded = {"padding": True, "return_tensors": "pt", "return_attention_mask": True}
        text = self.tokenizer([each.text for each in batch], **padded)
        labels = text.input_ids.masked_fill(text.attention_mask == 0, -100)
        return {**self.features(sounds, sampling_rate=RATE, **padded), "labels": labels}

    def loss(self, model: Any, inputs: dict[str, Tensor]) -> Tensor:
        output = model(**inputs)
        loss: Tensor = output.loss
        if self.method not in (KL, LWF):
            return loss
        before, mask = self.before.to(self.model.device), inputs["attention_mask"]
        wanted = before(inputs["input_values"], mask).logits
        is_real = before._get_feature_vector_attention_mask(wanted.shape[1], mask)
        letters = (inputs["labels"] >= 0).sum()  # CTC's loss is for each letter, too.
        if self.method == KL:
            apart = _divergence(output.logits, wanted, is_real) / letters
            return (1 - _KL_SHARE) * loss + _KL_SHARE * apart
        # The old head must still read the new encoder as it read the old one.
        as_before = before.lm_head(self.hidden)
        return loss + _divergence(as_before, wanted, is_real, _LWF_TEMPERATURE) / letters

    def _heard(self, example: Example) -> str:
        inputs = self.features(example.samples(), sampling_rate=RATE, return_tensors="pt")
        logits = self.model(**inputs.to(self.model.device)).logits[0].float().cpu().numpy()
        symbols = Symbols.of(logits, np.arange(len(logits), dtype=np.int32))
        return sentence(read_frames([symbols], alphabet.spellings(self.tokenizer)))

    def dev_error(self, examples: Sequence[Example]) -> float:
        return error_rates((each.text, self._heard(each)) for each in examples).cer

    def save(self, folder: Path) -> None:
        for part in (self.tokenizer, self.features, self.model):
            part.save_pretrained(folder)
