"""Teach a pruned copy of a CTC model to do as the whole one does, frame by frame."""

import shutil
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any

import torch
from torch import Tensor
from transformers import Wav2Vec2ForCTC

from asr_worker.engine import pretrained
from asr_worker.engine.sources import NGRAM, NGRAM_WEIGHTS, Source
from asr_worker.engine.words import written
from asr_worker.training import ctc, pruning
from asr_worker.training.augmentation import augmented
from asr_worker.training.examples import Example
from speech.audio import RATE
from speech.scoring import error_rates

_CALIBRATING_SECONDS, _SECONDS_OF_EACH = 300, 6
_SHARE_OF_FRAMES = 0.3


def _spelling_loss(logits: Tensor, wanted: Tensor, is_real: Tensor, blank: int) -> Tensor:
    """CTC on what the teacher writes, whichever frame each letter comes in."""
    paths = (path[real] for path, real in zip(wanted.argmax(2), is_real, strict=True))
    labels = [each[each != blank] for each in map(torch.unique_consecutive, paths)]
    return torch.nn.functional.ctc_loss(
        logits.float().log_softmax(2).transpose(0, 1),
        torch.cat(labels),
        is_real.sum(1),
        torch.tensor(list(map(len, labels))),
        blank,
        reduction="sum",
    )


class Distillation:
    def __init__(self, source: Source, examples: Sequence[Example]) -> None:
        still = ctc.NO_DROPOUT | {"apply_spec_augment": False}
        self.teacher = pretrained.load_whole(Wav2Vec2ForCTC, source, **still)
        self.teacher.eval().requires_grad_(False)
        self.source, self.features = source, pretrained.features(source)
        self.spellings = pretrained.spellings(source, self.teacher.config)
        count = _CALIBRATING_SECONDS // _SECONDS_OF_EACH
        some = examples[:: max(1, len(examples) // count)][:count]
        heads = [each.samples()[: _SECONDS_OF_EACH * RATE] for each in some]
        sounds = self.features(heads, sampling_rate=RATE).input_values
        self.model = pruning.student_of(self.teacher, list(map(torch.tensor, sounds)))
        self.model.freeze_feature_encoder()
        self.wanted = cache(lambda example: self._heard(self.teacher, example))

    def head(self) -> list[torch.nn.Parameter]:
        """What was pruned has the furthest to go."""
        return [each for name, each in self.model.named_parameters() if ".feed_forward." in name]

    def inputs(self, batch: list[Example]) -> dict[str, Tensor]:
        return ctc.padded(self.features, [augmented(each.samples()) for each in batch])

    def loss(self, model: Any, inputs: dict[str, Tensor]) -> Tensor:
        teacher = self.teacher.to(self.model.device)
        own, theirs = (each(**inputs, output_hidden_states=True) for each in (model, teacher))
        is_real = ctc.real_frames(teacher, theirs.logits, inputs["attention_mask"])
        # The layers' outputs say far more in a frame than its symbol does.
        apart = [
            (one - other)[is_real].square().mean() / other[is_real].var(0).mean()
            for one, other in zip(own.hidden_states, theirs.hidden_states, strict=True)
        ]
        # By frames alone, a student spreads each letter over several, and the blank wins them all.
        outputs = own.logits, theirs.logits, is_real
        symbols = _SHARE_OF_FRAMES * ctc.divergence(*outputs)
        symbols = symbols + _spelling_loss(*outputs, teacher.config.pad_token_id)
        return symbols / is_real.sum() + torch.stack(apart).mean()

    def _heard(self, model: Any, example: Example) -> str:
        logits = pretrained.logits(model, self.features, example.samples())
        return written(logits.argmax(axis=1), self.spellings)

    def dev_error(self, examples: Sequence[Example]) -> float:
        """Return its CER against what the teacher writes."""
        pairs = ((self.wanted(each), self._heard(self.model, each)) for each in examples)
        return error_rates(pairs).cer

    def save(self, folder: Path) -> None:
        tokenizer = pretrained.tokenizer_of(self.source)
        # Of MMS's languages, the student has only the one that it learnt.
        tokenizer.vocab, tokenizer.target_lang = tokenizer.encoder, None
        for name in (NGRAM, NGRAM_WEIGHTS):
            for file in self.source.folder.glob(name):
                shutil.copyfile(file, folder / name)
        for part in (tokenizer, self.features, self.model):
            part.save_pretrained(folder)
