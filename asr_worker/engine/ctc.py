"""Recognition with any transformers CTC model."""

from pathlib import Path

import torch
import transformers
from transformers import AutoFeatureExtractor, AutoModelForCTC, AutoTokenizer

from asr_worker.engine.errors import ModelError
from asr_worker.engine.words import Word, read_frames
from speech import pauses
from speech.audio import RATE, Samples


class Recogniser:
    """A loaded model. It runs on a CUDA GPU where there is one."""

    def __init__(self, source: str | Path) -> None:
        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        self.device = "cuda" if torch.cuda.is_available() else "cpu"
        model, loading = AutoModelForCTC.from_pretrained(
            source, dtype=torch.float32, trust_remote_code=False, output_loading_info=True
        )
        # transformers fills missing weights at random, which would write confident nonsense.
        if missing := sorted(key for key in loading["missing_keys"] if "masked_spec" not in key):
            raise ModelError(f"it is not fine-tuned for recognition (it has no {missing[0]})")
        self.model = model.to(self.device).eval()
        self.features = AutoFeatureExtractor.from_pretrained(source, trust_remote_code=False)
        self.spellings = self._spellings(source)

    def _spellings(self, source: str | Path) -> list[str]:
        tokenizer = AutoTokenizer.from_pretrained(source, trust_remote_code=False)
        divider = getattr(tokenizer, "word_delimiter_token", None) or "|"
        silent = {None, "<s>", "</s>", "<pad>", "<unk>", *tokenizer.all_special_tokens}
        symbols = tokenizer.convert_ids_to_tokens(list(range(self.model.config.vocab_size)))
        spellings = [
            " " if symbol == divider else "" if symbol in silent else symbol.replace("▁", " ")
            for symbol in symbols
        ]
        spellings[self.model.config.pad_token_id] = ""
        return spellings

    @torch.inference_mode()
    def logits(self, samples: Samples) -> torch.Tensor:
        inputs = self.features(samples, sampling_rate=RATE, return_tensors="pt").to(self.device)
        logits: torch.Tensor = self.model(**inputs).logits[0]
        return logits

    def recognise(self, samples: Samples) -> list[Word]:
        """Return the words in at most 30 s of audio, timed from its start. Silence has none."""
        if pauses.voice_level(pauses.levels(samples)) is None:
            return []
        probability, best = self.logits(samples).softmax(-1).max(-1)
        frame_ms = 1000 * len(samples) / RATE / len(best)
        return read_frames(best.cpu().numpy(), probability.cpu().numpy(), self.spellings, frame_ms)
