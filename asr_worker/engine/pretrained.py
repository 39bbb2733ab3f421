"""What every use of a transformers model has in common."""

from typing import Any

import torch
import transformers
from transformers import AutoFeatureExtractor, AutoTokenizer

from asr_worker.engine.errors import ModelError
from asr_worker.engine.sources import Source
from asr_worker.engine.words import Numbers
from speech.audio import RATE, Samples

transformers.logging.set_verbosity_error()
transformers.logging.disable_progress_bar()


def load(kind: Any, source: Source, **settings: Any) -> tuple[Any, list[str]]:
    """Return a model in full precision, and the weights that its files lack."""
    if source.config.get("adapter_attn_dim") and source.language:
        settings |= {"target_lang": source.language, "ignore_mismatched_sizes": True}
    model, loading = kind.from_pretrained(
        source.location,
        dtype=torch.float32,
        trust_remote_code=False,
        # On a GPU, transformers would otherwise download code from the hub and run it.
        use_kernels=False,
        output_loading_info=True,
        **settings,
    )
    if any("masked_spec" in key for key in loading["missing_keys"]):
        torch.nn.init.zeros_(model.base_model.masked_spec_embed)
    return model, sorted(key for key in loading["missing_keys"] if "masked_spec" not in key)


def load_whole(kind: Any, source: Source, **settings: Any) -> Any:
    model, missing = load(kind, source, **settings)
    # transformers fills missing weights at random, which would write confident nonsense.
    if missing:
        raise ModelError(f"it is not fine-tuned for recognition (it has no {missing[0]})")
    return model


def features(source: Source) -> Any:
    return AutoFeatureExtractor.from_pretrained(source.location, trust_remote_code=False)


@torch.inference_mode()
def logits(model: Any, features: Any, samples: Samples) -> Numbers:
    inputs = features(samples, sampling_rate=RATE, return_tensors="pt")
    found: Numbers = model(**inputs.to(model.device)).logits[0].float().cpu().numpy()
    return found


def tokenizer_of(source: Source) -> Any:
    tokenizer = AutoTokenizer.from_pretrained(source.location, trust_remote_code=False)
    languages = [key for key, value in tokenizer.vocab.items() if isinstance(value, dict)]
    if source.language in languages:
        tokenizer.set_target_lang(source.language)
    elif len(languages) > 1 or source.language:
        raise ModelError(
            f"it has no adapter for {source.language}"
            if source.language
            else "it has several languages: name one after a colon, as in facebook/mms-1b-all:quz"
        )
    return tokenizer


def spellings(source: Source, config: Any) -> list[str]:
    """Return what each output of a CTC model writes: nothing for the blank, a space for a gap."""
    tokenizer = tokenizer_of(source)
    divider = getattr(tokenizer, "word_delimiter_token", None) or "|"
    silent = {None, "<s>", "</s>", "<pad>", "<unk>", *tokenizer.all_special_tokens}
    symbols = tokenizer.convert_ids_to_tokens(list(range(config.vocab_size)))
    written = [
        " " if symbol == divider else "" if symbol in silent else symbol.replace("▁", " ")
        for symbol in symbols
    ]
    written[config.pad_token_id] = ""
    return written
