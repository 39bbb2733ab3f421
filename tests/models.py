"""Small models with random weights, of each shape that the engine serves."""

import json

import torch
from safetensors.torch import save_file
from transformers import (
    AutoConfig,
    AutoModelForCTC,
    Wav2Vec2CTCTokenizer,
    Wav2Vec2FeatureExtractor,
)

XLSR = {"feat_extract_norm": "layer", "do_stable_layer_norm": True, "conv_bias": True}
SHAPES = {"base": {}, "xlsr": XLSR, "mms": XLSR | {"adapter_attn_dim": 16}}
ALPHABETS = {"eng": "xyz", "quz": "akqñ'"}


def _vocabulary(letters):
    return {symbol: index for index, symbol in enumerate(["<pad>", "<unk>", "|", *letters])}


def _model(family, letters, seed, width, settings):
    torch.manual_seed(seed)
    config = AutoConfig.for_model(
        family,
        vocab_size=len(_vocabulary(letters)),
        conv_dim=[width] * 7,
        hidden_size=width,
        intermediate_size=2 * width,
        num_hidden_layers=2,
        num_attention_heads=2,
        **dict.fromkeys(["codevector_dim", "proj_codevector_dim", "num_negatives"], 16),
        **settings,
    )
    model = AutoModelForCTC.from_config(config)
    with torch.no_grad():
        for name, weight in model.named_parameters():
            # Biases start at 0 and norms at 1, which would hide their being left out.
            if weight.ndim == 1:
                weight += 0.05 * torch.randn_like(weight)
            elif "encoder.layers" in name or "lm_head" in name:
                weight *= 5
    return model


def wav2vec2(folder, shape="xlsr", seed=0, width=32, family="wav2vec2"):
    folder.mkdir()
    vocabularies = {language: _vocabulary(letters) for language, letters in ALPHABETS.items()}
    own = "eng" if shape == "mms" else "quz"
    _model(family, ALPHABETS[own], seed, width, SHAPES[shape]).save_pretrained(folder)
    settings = {"bos_token": None, "eos_token": None}
    if shape == "mms":
        settings["target_lang"] = own
        for number, (language, letters) in enumerate(ALPHABETS.items(), 1):
            weights = _model(family, letters, seed + number, width, SHAPES[shape]).state_dict()
            adapter = {k: v for k, v in weights.items() if "adapter_layer" in k or "lm_head" in k}
            save_file(adapter, folder / f"adapter.{language}.safetensors")
    file = folder / "vocab.json"
    file.write_text(json.dumps(vocabularies if shape == "mms" else vocabularies[own]))
    Wav2Vec2CTCTokenizer(file, **settings).save_pretrained(folder)
    Wav2Vec2FeatureExtractor().save_pretrained(folder)
    return folder
