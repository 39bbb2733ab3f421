"""Convert a fairseq wav2vec2 CTC checkpoint to a transformers folder, without fairseq."""

import ast
import json
import pickle
import re
from pathlib import Path
from typing import Any

import torch
from safetensors.torch import save_file
from transformers import (
    Wav2Vec2Config,
    Wav2Vec2CTCTokenizer,
    Wav2Vec2FeatureExtractor,
    Wav2Vec2ForCTC,
)

from asr_worker.engine.errors import ModelError
from speech.audio import RATE

_BODY = r"w2v_encoder\.w2v_model\."
_CONVOLUTION = _BODY + r"(feature_extractor\.conv_layers\.\d+)\."
_LAYER = _BODY + r"(encoder\.layers\.\d+)\."
_POSITIONS = r"wav2vec2.encoder.pos_conv_embed.conv."
# The first pattern that matches the start of a fairseq name gives its transformers name.
_RENAMES = (
    (r"w2v_encoder\.proj\.", "lm_head."),
    (_CONVOLUTION + r"0\.", r"wav2vec2.\1.conv."),
    (_CONVOLUTION + r"2\.(1\.)?", r"wav2vec2.\1.layer_norm."),
    (_BODY + r"layer_norm\.", "wav2vec2.feature_projection.layer_norm."),
    (_BODY + r"post_extract_proj\.", "wav2vec2.feature_projection.projection."),
    (_BODY + r"mask_emb", "wav2vec2.masked_spec_embed"),
    (_BODY + r"encoder\.pos_conv\.0\.weight_g", _POSITIONS + "parametrizations.weight.original0"),
    (_BODY + r"encoder\.pos_conv\.0\.weight_v", _POSITIONS + "parametrizations.weight.original1"),
    (_BODY + r"encoder\.pos_conv\.0\.", _POSITIONS),
    (_LAYER + r"self_attn\.", r"wav2vec2.\1.attention."),
    (_LAYER + r"self_attn_layer_norm\.", r"wav2vec2.\1.layer_norm."),
    (_LAYER + r"fc1\.", r"wav2vec2.\1.feed_forward.intermediate_dense."),
    (_LAYER + r"fc2\.", r"wav2vec2.\1.feed_forward.output_dense."),
    (_BODY, "wav2vec2."),
)
_ONLY_FOR_PRETRAINING = re.compile(_BODY + r"(quantizer|project_q|final_proj)\.")


class _Inert:
    """Stands in for every class and function that a checkpoint names. It only holds data."""

    def __init__(self, *arguments: object) -> None:
        self.arguments = arguments

    def __setstate__(self, state: Any) -> None:
        self.state = state


def _read(checkpoint: Path) -> dict[str, Any]:
    try:
        names = torch.serialization.get_unsafe_globals_in_checkpoint(checkpoint)
        with torch.serialization.safe_globals([(_Inert, name) for name in names]):
            content: dict[str, Any] = torch.load(checkpoint, "cpu", weights_only=True, mmap=True)
    except (pickle.UnpicklingError, RuntimeError, ValueError) as error:
        raise ModelError("the checkpoint is damaged, or holds more than data") from error
    return content


def _plain(value: Any) -> Any:
    """Return one level of an omegaconf node, a Namespace or a Dictionary as plain data."""
    if not isinstance(value, _Inert):
        return value
    if not hasattr(value, "state"):
        return value.arguments[0]  # An enum member.
    for inner in ("_content", "_val"):
        if inner in value.state:
            return _plain(value.state[inner])
    return value.state


def _get(value: Any, *keys: str) -> Any:
    for key in keys:
        value = _plain(value)[key]
    return _plain(value)


def _list_expression(node: ast.expr) -> list[tuple[int, ...]]:
    """Evaluate fairseq's notation for layers, such as `[(512, 10, 5)] + [(512, 3, 2)] * 4`."""
    match node:
        case ast.BinOp(left, ast.Add(), right):
            return _list_expression(left) + _list_expression(right)
        case ast.BinOp(left, ast.Mult(), ast.Constant(int(times))) if times < 100:
            return _list_expression(left) * times
    return list(ast.literal_eval(node))


def _config(shape: Any, symbols: int) -> Wav2Vec2Config:
    notation = ast.parse(_get(shape, "conv_feature_layers").strip(), mode="eval")
    widths, kernels, strides = zip(*_list_expression(notation.body), strict=True)
    settings: dict[str, Any] = {
        "architectures": ["Wav2Vec2ForCTC"],
        "conv_dim": list(widths),
        "conv_kernel": list(kernels),
        "conv_stride": list(strides),
        "conv_bias": _get(shape, "conv_bias"),
        "feat_extract_norm": "layer" if _get(shape, "extractor_mode") == "layer_norm" else "group",
        "do_stable_layer_norm": _get(shape, "layer_norm_first"),
        "hidden_size": _get(shape, "encoder_embed_dim"),
        "hidden_act": _get(shape, "activation_fn"),
        "intermediate_size": _get(shape, "encoder_ffn_embed_dim"),
        "num_hidden_layers": _get(shape, "encoder_layers"),
        "num_attention_heads": _get(shape, "encoder_attention_heads"),
        "num_conv_pos_embeddings": _get(shape, "conv_pos"),
        "num_conv_pos_embedding_groups": _get(shape, "conv_pos_groups"),
        "vocab_size": symbols,
        "pad_token_id": 0,
        "bos_token_id": 1,
    }
    return Wav2Vec2Config(**settings)


def _renamed(name: str) -> str:
    for pattern, replacement in _RENAMES:
        if re.match(pattern, name):
            return re.sub(pattern, replacement, name, count=1)
    return name


def _weights(original: dict[str, torch.Tensor], config: Wav2Vec2Config) -> dict[str, torch.Tensor]:
    weights = {
        _renamed(name): tensor.contiguous()
        for name, tensor in original.items()
        if not _ONLY_FOR_PRETRAINING.match(name)
    }
    with torch.device("meta"):
        expected = Wav2Vec2ForCTC(config).state_dict()
    shapes = [{(name, each.shape) for name, each in side.items()} for side in (weights, expected)]
    if odd := sorted(name for name, _ in shapes[0] ^ shapes[1]):
        raise ModelError(f"the checkpoint is not a wav2vec2 CTC model ({odd[0]} does not fit)")
    return weights


def _vocabulary(symbols: list[str]) -> dict[str, int]:
    # fairseq's blank is `<s>`, and that of transformers is `<pad>`. A dictionary that has no `|`
    # made fairseq learn every gap between words as `<unk>`.
    names = {"<s>": "<pad>", "<pad>": "<s>"} | ({} if "|" in symbols else {"<unk>": "|"})
    return {names.get(symbol, symbol): index for index, symbol in enumerate(symbols)}


def convert(checkpoint: Path, folder: Path) -> None:
    """Write `checkpoint` as a standard transformers model in the new `folder`."""
    content = _read(checkpoint)
    try:
        symbols = _get(content, "task_state", "target_dictionary", "symbols")
        config = _config(_get(content, "cfg", "model", "w2v_args", "model"), len(symbols))
        normalise = _get(content, "cfg", "task", "normalize")
    except (KeyError, TypeError) as error:
        raise ModelError(f"the checkpoint is not a fine-tuned CTC model ({error})") from error
    weights = _weights(content["model"], config)

    folder.mkdir(parents=True)
    config.save_pretrained(folder)
    save_file(weights, folder / "model.safetensors", {"format": "pt"})
    vocabulary = _vocabulary(symbols)
    (folder / "vocab.json").write_text(json.dumps(vocabulary))
    Wav2Vec2CTCTokenizer(
        folder / "vocab.json", unk_token="<unk>" if "<unk>" in vocabulary else "<s>"
    ).save_pretrained(folder)
    Wav2Vec2FeatureExtractor(
        sampling_rate=RATE,
        do_normalize=normalise,
        return_attention_mask=config.feat_extract_norm == "layer",
    ).save_pretrained(folder)
