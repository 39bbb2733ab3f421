"""The route for Whisper, one stretch at a time: in a batch, its text could depend on the others."""

from collections.abc import Callable
from functools import partial
from itertools import chain, pairwise, product

import numpy as np
import torch
from transformers import AutoProcessor, WhisperForConditionalGeneration

from asr_worker.engine import pretrained
from asr_worker.engine.sources import Source
from asr_worker.engine.stretches import Cutting, Stretch
from asr_worker.engine.words import Word, timed_word
from speech.audio import RATE
from speech.pauses import FRAME_MS, LONGEST_PIECE_MS

# Whisper has no prefix for Quechua, and the published fine-tunes use Spanish.
_USUAL_LANGUAGE = "es"
# Whisper can repeat itself without end. The fastest speech has about half as many.
_MOST_TOKENS_A_SECOND = 24


class Whisper:
    cutting = Cutting(longest_ms=LONGEST_PIECE_MS, context_ms=0)
    ahead_ms = 0

    def __init__(self, source: Source, device: torch.device) -> None:
        model = pretrained.load_whole(WhisperForConditionalGeneration, source)
        is_gpu = device.type == "cuda"
        self.name = f"transformers {'fp16' if is_gpu else 'fp32'}"
        self.model = model.to(device, torch.float16 if is_gpu else torch.float32).eval()
        self.processor = AutoProcessor.from_pretrained(source.location, trust_remote_code=False)
        settings, config = model.generation_config, model.config
        if not getattr(settings, "alignment_heads", None):
            upper_layers = range(config.decoder_layers // 2, config.decoder_layers)
            heads = range(config.decoder_attention_heads)
            settings.alignment_heads = list(map(list, product(upper_layers, heads)))
        self.prefix = {}
        if getattr(settings, "is_multilingual", False):
            language = source.language or getattr(settings, "language", None) or _USUAL_LANGUAGE
            self.prefix = {"language": language, "task": "transcribe"}
        self._hear(Stretch(np.zeros(RATE // 50, np.float32), np.zeros(1, np.int32)), most=1)

    @torch.inference_mode()
    def _hear(self, stretch: Stretch, most: int) -> list[Word]:
        inputs = self.processor(
            stretch.samples, sampling_rate=RATE, return_tensors="pt", return_attention_mask=True
        )
        result = self.model.generate(
            **inputs.to(self.model.device, self.model.dtype),
            **self.prefix,
            num_beams=1,
            max_new_tokens=most,
            return_timestamps=False,
            return_token_timestamps=True,
            return_dict_in_generate=True,
            output_scores=True,
            force_unique_generate_call=True,
        )
        sure = torch.cat(result["scores"]).float().softmax(1).amax(1).tolist()
        tokens = result["sequences"][0, -len(sure) :].tolist()
        seconds = result["token_timestamps"][0, -len(sure) :].cpu().numpy()
        starts = np.rint(seconds * 1000 / FRAME_MS).astype(int).clip(0, len(stretch) - 1)
        return self._words(tokens, sure, [*starts.tolist(), len(stretch)], stretch)

    def _words(
        self, tokens: list[int], sure: list[float], starts: list[int], stretch: Stretch
    ) -> list[Word]:
        """A token can be part of a letter, so each word's tokens are decoded together."""
        spell = partial(self.processor.tokenizer.decode, skip_special_tokens=True)
        length = len(tokens) - (tokens[-1] == self.processor.tokenizer.eos_token_id)
        firsts = [at for at in range(length) if at == 0 or spell([tokens[at]]).startswith(" ")]
        words = []
        for first, end in pairwise([*firsts, length]):
            text = spell(tokens[first:end])
            places = stretch.places[starts[first] : max(starts[end], starts[first] + 1)]
            if any(map(str.isalnum, text)):
                words.append(timed_word(text, places, min(sure[first:end])))
        return words

    def start(self, stretch: Stretch) -> Callable[[], list[Word]]:
        most = 8 + len(stretch) * FRAME_MS * _MOST_TOKENS_A_SECOND // 1000
        return partial(self._hear, stretch, min(most, self.model.config.max_target_positions - 4))

    def words(self, heard: list[list[Word]]) -> list[Word]:
        return list(chain.from_iterable(heard))
