"""Run an export with ONNX Runtime. This needs neither torch nor transformers."""

import hashlib
import json
import os
from pathlib import Path

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from asr_worker.engine.network import OVERHANG
from asr_worker.engine.stretches import normalised
from asr_worker.engine.words import Numbers
from speech.audio import RATE, Samples
from speech.pauses import FRAME

os.environ["ORT_DISABLE_TELEMETRY"] = "1"
import onnxruntime

# Of the convolutions, the faster first.
PRECISIONS = ("int8", "fp32")
# The convolutions take this much at a time, so that their wide outputs stay in the cache.
_SLICE = 25 * FRAME


def _session(file: Path) -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    # Several stretches at once keep the cores busier than several threads on one.
    options.intra_op_num_threads = 1
    options.enable_mem_pattern = False  # It would keep a plan for every length.
    options.log_severity_level = 4
    return onnxruntime.InferenceSession(file, options, providers=["CPUExecutionProvider"])


class Export:
    """Any number of threads may use it at once."""

    def __init__(self, folder: Path) -> None:
        self.fronts = {each: _session(folder / f"features-{each}.onnx") for each in PRECISIONS}
        self.encoder = _session(folder / "logits.onnx")
        about = json.loads((folder / "about.json").read_bytes())
        self.spellings: list[str] = about["spellings"]
        self.normalises: bool = about["normalises"]
        self.first = dict(np.load(file)) if (file := folder / "first.npz").exists() else None

    def _moments(self, samples: Samples) -> dict[str, Numbers]:
        """wav2vec2-base scales its first convolution by its mean and deviation over all the audio.

        They follow from those of its ten inputs, so its whole output is never in memory.
        """
        if self.first is None:
            return {}
        weight, windows = self.first["weight"], sliding_window_view(samples, 10)[::5]
        mean = weight @ windows.mean(axis=0, dtype=float) + self.first["bias"]
        variance = (weight @ np.cov(windows.T, ddof=0) * weight).sum(axis=1) + self.first["eps"]
        moments = {"mean": mean, "deviation": np.sqrt(variance)}
        return {name: each[None].astype(np.float32) for name, each in moments.items()}

    def logits(self, samples: Samples, convolutions: str) -> Numbers:
        samples = normalised(samples) if self.normalises else samples
        front, moments = self.fronts[convolutions], self._moments(samples)
        features = [
            front.run(None, {"x": samples[start : start + _SLICE + OVERHANG, None], **moments})[0]
            for start in range(0, len(samples) - FRAME - OVERHANG + 1, _SLICE)
        ]
        logits: Numbers = self.encoder.run(None, {"x": np.concatenate(features)})[0]
        return logits

    def fingerprint(self) -> str:
        """Return a name that changes with the files, the runtime or the processor's arithmetic."""
        noise = np.random.default_rng(0).standard_normal(RATE // 4, np.float32)
        heard = np.concatenate([self.logits(noise, each) for each in PRECISIONS])
        return hashlib.sha256(heard.tobytes()).hexdigest()[:24]
