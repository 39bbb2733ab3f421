"""Run an export with ONNX Runtime. This needs neither torch nor transformers."""

import hashlib
import json
import os
from pathlib import Path

import numpy as np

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
_OVERHANG = 400 - FRAME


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
        self.can_slice: bool = about["can_slice"]

    def logits(self, samples: Samples, convolutions: str) -> Numbers:
        column = (normalised(samples) if self.normalises else samples)[:, None]
        step = _SLICE if self.can_slice else len(column)
        features = [
            self.fronts[convolutions].run(None, {"x": column[start : start + step + _OVERHANG]})[0]
            for start in range(0, len(column) - FRAME - _OVERHANG + 1, step)
        ]
        logits: Numbers = self.encoder.run(None, {"x": np.concatenate(features)})[0]
        return logits

    def fingerprint(self) -> str:
        """Return a name that changes with the files, the runtime or the processor's arithmetic."""
        noise = np.random.default_rng(0).standard_normal(RATE // 4, np.float32)
        heard = np.concatenate([self.logits(noise, each) for each in PRECISIONS])
        return hashlib.sha256(heard.tobytes()).hexdigest()[:24]
