"""Fine-tune wav2vec2, XLS-R or MMS with CTC, and keep it from forgetting."""

import tempfile
from collections.abc import Sequence
from copy import deepcopy
from pathlib import Path
from statistics import fmean
from typing import Any

import torch
from torch import Tensor
from torch.nn import functional
from transformers import Wav2Vec2ForCTC

from asr_worker.engine import pretrained
from asr_worker.engine.errors import ModelError
from asr_worker.engine.sources import Source
from asr_worker.engine.words import probabilities
from asr_worker.training import alphabet, language_model
from asr_worker.training.augmentation import augmented
from asr_worker.training.examples import Example
from asr_worker.training.recipes import KL, LWF, Recipe
from speech.audio import RATE, Samples

_KL_SHARE = 0.3
_LWF_TEMPERATURE = 2
_PADDED = {"padding": True, "return_tensors": "pt", "return_attention_mask": True}
_DROPOUTS = ("hidden", "attention", "activation", "feat_proj", "final")
NO_DROPOUT = {"layerdrop": 0.0, **{f"{each}_dropout": 0.0 for each in _DROPOUTS}}


def padded(features: Any, sounds: list[Samples]) -> dict[str, Tensor]:
    return dict(features(sounds, sampling_rate=RATE, **_PADDED))


def real_frames(model: Any, logits: Tensor, mask: Tensor) -> Tensor:
    is_real: Tensor = model._get_feature_vector_attention_mask(logits.shape[1], mask)
    return is_real


def divergence(logits: Tensor, wanted: Tensor, is_real: Tensor, temperature: float = 1) -> Tensor:
    """Summed over the frames that are not padding."""
    own, theirs = (
        (each[is_real].float() / temperature).log_softmax(1) for each in (logits, wanted)
    )
    return temperature**2 * functional.kl_div(own, theirs, reduction="sum", log_target=True)


def _freeze(model: Any, share: float) -> None:
    """What lies below every layer that learns needs no backward pass."""
    model.freeze_feature_encoder()
    base, layers = model.wav2vec2, model.wav2vec2.encoder.layers
    if count := int(share * len(layers)):
        base.requires_grad_(False)
        layers[count:].requires_grad_(True)


class Ctc:
    def __init__(self, source: Source, texts: Sequence[str], recipe: Recipe, method: str) -> None:
        self.model, missing = pretrained.load(
            Wav2Vec2ForCTC,
            source,
            ctc_loss_reduction="sum",
            ctc_zero_infinity=True,
            apply_spec_augment=True,
            mask_time_prob=recipe.time_mask,
            mask_feature_prob=recipe.channel_mask,
            mask_feature_length=min(64, source.config.get("hidden_size", 768) // 4),
            **NO_DROPOUT | {f"{name}_dropout": share for name, share in recipe.dropouts},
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
        _freeze(self.model, recipe.frozen)
        self.texts, self.inherited = texts, source.folder
        self.usual_letters = fmean(map(len, texts))
        self.method, self.hidden = method, torch.empty(0)
        if method in (KL, LWF):
            self.before = deepcopy(self.model).eval().requires_grad_(False)
            self.model.lm_head.register_forward_pre_hook(self._note_hidden)

    def _note_hidden(self, head: Any, given: tuple[Tensor]) -> None:
        (self.hidden,) = given

    def head(self) -> list[torch.nn.Parameter]:
        return list(self.model.lm_head.parameters())

    def inputs(self, batch: list[Example]) -> dict[str, Tensor]:
        text = self.tokenizer([each.text for each in batch], **_PADDED)
        labels = text.input_ids.masked_fill(text.attention_mask == 0, -100)
        sounds = [augmented(each.samples()) for each in batch]
        return padded(self.features, sounds) | {"labels": labels}

    def _summed_loss(self, model: Any, inputs: dict[str, Tensor]) -> Tensor:
        output = model(**inputs)
        loss: Tensor = output.loss
        if self.method not in (KL, LWF):
            return loss
        before, mask = self.before.to(self.model.device), inputs["attention_mask"]
        wanted = before(inputs["input_values"], mask).logits
        is_real = real_frames(before, wanted, mask)
        if self.method == KL:
            return (1 - _KL_SHARE) * loss + _KL_SHARE * divergence(output.logits, wanted, is_real)
        # The old head must still read the new encoder as it read the old one.
        return loss + divergence(before.lm_head(self.hidden), wanted, is_real, _LWF_TEMPERATURE)

    def loss(self, model: Any, inputs: dict[str, Tensor]) -> Tensor:
        """Every letter counts alike. A mean would give a short clip the weight of a long one."""
        return self._summed_loss(model, inputs) / (self.usual_letters * len(inputs["labels"]))

    def _hear(self, examples: Sequence[Example]) -> language_model.Dev:
        logits = (pretrained.logits(self.model, self.features, each.samples()) for each in examples)
        heard = list(map(probabilities, logits))
        return language_model.Dev(examples, heard, alphabet.spellings(self.tokenizer))

    def dev_error(self, examples: Sequence[Example]) -> float:
        dev = self._hear(examples)
        return dev.rate(dev.errors()).value

    def add_ngram(self, folder: Path, examples: Sequence[Example]) -> str:
        return language_model.add(folder, self.texts, self.inherited, self._hear(examples))

    def save(self, folder: Path) -> None:
        for part in (self.tokenizer, self.features, self.model):
            part.save_pretrained(folder)
