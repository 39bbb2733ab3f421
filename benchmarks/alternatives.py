"""The usual ways to run a model on a CPU, a clip at a time: `-m benchmarks.alternatives`.

`WAY MODEL SCRATCH` converts the model, and `WAY MODEL SCRATCH CORPUS` writes `SCRATCH/heard.tsv`.
"""

import json
import os
import sys
from collections.abc import Callable
from itertools import groupby
from pathlib import Path

import numpy as np

from asr_worker.engine.stretches import normalised
from speech import audio, corpus, processes, tables

os.environ["ORT_DISABLE_TELEMETRY"] = "1"
Logits = Callable[[np.ndarray], np.ndarray]


def transformers_fp32(model: Path, scratch: Path) -> Logits:
    import torch
    from transformers import AutoModelForCTC

    network = AutoModelForCTC.from_pretrained(model).eval().requires_grad_(False)
    return torch.inference_mode(lambda batch: network(torch.from_numpy(batch)).logits.numpy())


def ctranslate2_int8(model: Path, scratch: Path) -> Logits:
    import ctranslate2

    if not (folder := scratch / "ctranslate2").exists():
        ctranslate2.converters.TransformersConverter(str(model)).convert(
            str(folder), quantization="int8"
        )
    network = ctranslate2.models.Wav2Vec2(
        str(folder), compute_type="int8", intra_threads=processes.cores()
    )
    view = ctranslate2.StorageView.from_array
    return lambda batch: np.array(network.encode(view(batch[None]), to_cpu=True))


def _export_plainly(model: Path, file: Path) -> None:
    import torch
    from onnxruntime.quantization import quantize_dynamic
    from transformers import AutoModelForCTC

    network, whole = AutoModelForCTC.from_pretrained(model).eval(), file.with_stem("fp32")
    names = {"input_names": ["x"], "dynamic_axes": {"x": {1: "samples"}}}
    torch.onnx.export(network, torch.zeros(1, audio.RATE), whole, dynamo=False, **names)
    quantize_dynamic(whole, file, ["MatMul"], per_channel=True, reduce_range=True)


def onnx_runtime_int8(model: Path, scratch: Path) -> Logits:
    import onnxruntime

    if not (file := scratch / "int8.onnx").exists():
        _export_plainly(model, file)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = processes.cores()
    session = onnxruntime.InferenceSession(file, options, providers=["CPUExecutionProvider"])
    return lambda batch: session.run(None, {"x": batch})[0]


WAYS = {
    "transformers fp32": transformers_fp32,
    "CTranslate2 int8": ctranslate2_int8,
    "plain ONNX Runtime int8": onnx_runtime_int8,
}


def main(way: str, model: Path, scratch: Path, *clips: Path) -> None:
    logits = WAYS[way](model, scratch)
    vocabulary = json.loads((model / "vocab.json").read_bytes())
    letters = {index: symbol for symbol, index in vocabulary.items() if len(symbol) == 1}
    with (scratch / "heard.tsv").open("w") as table:
        tables.write_row(table, ["path", "sentence"])
        for clip in (clip for each in clips for clip in corpus.clips_in(each)):
            samples = normalised(np.concatenate(list(audio.decode(clip.file))))
            best = groupby(logits(samples[None])[0].argmax(axis=1).tolist())
            text = "".join(letters.get(symbol, "") for symbol, _ in best)
            tables.write_row(table, [clip.name, " ".join(text.replace("|", " ").split())])


if __name__ == "__main__":
    main(sys.argv[1], *map(Path, sys.argv[2:]))
