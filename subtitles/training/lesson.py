"""Fine-tune a translation model."""

import json
import random
from collections.abc import Iterator, Sequence
from pathlib import Path
from statistics import fmean
from typing import Any

import torch
from torch import Tensor
from transformers import AutoModelForSeq2SeqLM, AutoTokenizer

from asr_worker.engine import pretrained, sources
from asr_worker.training.recipes import Recipe
from speech import processes
from subtitles.engine.translator import FAMILIES, LONGEST_TOKENS, Direction
from subtitles.training import letters
from subtitles.training.corpus import Pair

# The paper's eight passes. A model that already translates needs a gentle rate.
_RATES, _PASSES = {"T5": 1e-3, "Marian": 1e-4, "NLLB": 5e-5}, 8
_CHARACTERS_AN_UPDATE, _LONG_SENTENCE = 1600, 200


def _size(pair: Pair) -> int:
    return len(pair.spanish) + len(pair.quechua)


def batches(pairs: Sequence[Pair]) -> list[list[Pair]]:
    """Lines of one length go together, so that little work goes into padding."""
    found: list[list[Pair]] = []
    for pair in sorted(random.Random(0).sample(pairs, len(pairs)), key=_size):
        if not found or (len(found[-1]) + 1) * _size(pair) > _CHARACTERS_AN_UPDATE:
            found.append([])
        found[-1].append(pair)
    return found


def _as_one(texts: Sequence[str], between: str) -> str:
    inner = [each.rstrip(".") for each in texts[:-1]] + [texts[-1]]
    return between.join([inner[0], *(each[0].lower() + each[1:] for each in inner[1:])])


def _strung(batch: list[Pair]) -> Iterator[Pair]:
    """String short lines together half the time, or a dictionary teaches a model to stop early."""
    most = max(_LONG_SENTENCE // max(map(_size, batch)), 1)
    count = random.choice([1, random.randint(min(2, most), most)])
    shuffled = random.sample(batch, len(batch))
    for at in range(0, len(batch), count):
        some, between = shuffled[at : at + count], random.choice([" ", " ", ", "])
        yield Pair(
            *(
                _as_one(side, between)
                for side in ([e.spanish for e in some], [e.quechua for e in some])
            )
        )


class TranslationLesson:
    def __init__(self, source: sources.Source, pairs: Sequence[Pair], variety: str) -> None:
        has_gpu = torch.cuda.is_available()
        # On a CPU, fresh pages take a third of an update, and drawing dropout's masks a fifth.
        processes.tune_malloc(processes.M_MMAP_MAX, 0)
        processes.tune_malloc(processes.M_TRIM_THRESHOLD, 2**31 - 1)
        dropouts = {e: 0.0 for e in source.config if "dropout" in e and not has_gpu}
        self.model, _ = pretrained.load(AutoModelForSeq2SeqLM, source, **dropouts)
        self.tokenizer = AutoTokenizer.from_pretrained(source.location, trust_remote_code=False)
        self.direction = Direction.of(source, self.tokenizer)
        self.variety = variety or self.direction.variety
        if self.direction.first_token:
            self.tokenizer.tgt_lang = self.direction.first_token
        rate = _RATES[FAMILIES[source.config["model_type"]]]
        self.recipe = Recipe(rate, passes=_PASSES, rising=0.05, falling=0.6)
        texts = [text for each in pairs for text in (each.spanish, each.quechua)]
        self._forget(letters.add_missing(self.tokenizer, texts))
        if source.config["model_type"] == "marian":
            # CTranslate2 starts Marian's decoder from zeros, so the padding's row must stay so.
            padding = torch.tensor([self.tokenizer.pad_token_id])
            self.model.get_output_embeddings().weight.register_hook(
                lambda gradient: gradient.index_fill(0, padding.to(gradient.device), 0)
            )
        # Without these instructions, bfloat16 is slower. On a GPU the Trainer chooses.
        self.is_halved = not has_gpu and torch.cpu._is_avx512_bf16_supported()

    @torch.no_grad()
    def _forget(self, places: list[int]) -> None:
        """Start a new letter near the other letters, not from the word whose place it took."""
        known = self.tokenizer.convert_tokens_to_ids(list("aeinou"))
        for table in (self.model.get_input_embeddings(), self.model.get_output_embeddings()):
            table.weight[places] = (table.weight[places] + table.weight[known].mean(0)) / 2

    def head(self) -> list[torch.nn.Parameter]:
        return list(self.model.get_output_embeddings().parameters())

    def _encoded(self, pairs: Sequence[Pair]) -> dict[str, Tensor]:
        encoded = self.tokenizer(
            [self.direction.before_source + each.spanish for each in pairs],
            text_target=[each.quechua for each in pairs],
            padding=True,
            truncation=True,
            max_length=LONGEST_TOKENS,
            return_tensors="pt",
        )
        encoded.labels[encoded.labels == self.tokenizer.pad_token_id] = -100
        return dict(encoded)

    def inputs(self, batch: list[list[Pair]]) -> dict[str, Tensor]:
        return self._encoded([pair for each in batch for pair in _strung(each)])

    def loss(self, model: Any, inputs: dict[str, Tensor]) -> Tensor:
        with torch.autocast("cpu", torch.bfloat16, enabled=self.is_halved):
            loss: Tensor = model(**inputs, use_cache=False).loss
        return loss

    def dev_error(self, examples: Sequence[list[Pair]]) -> float:
        encoded = (
            {k: v.to(self.model.device) for k, v in self._encoded(e).items()} for e in examples
        )
        return fmean(self.loss(self.model, each).item() for each in encoded)

    def save(self, folder: Path) -> None:
        about = {"language": self.direction.language, "variety": self.variety}
        (folder / sources.TRANSLATOR).write_text(json.dumps(about))
        for part in (self.tokenizer, self.model):
            part.save_pretrained(folder)
