"""A process that holds the original, so that torch and its memory go when the check is over."""

import logging
import tempfile
from collections.abc import Callable
from concurrent.futures.process import BrokenProcessPool
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from asr_worker.engine.sources import Source
from asr_worker.engine.words import Numbers
from speech import processes
from speech.audio import Samples

if TYPE_CHECKING:
    from asr_worker.engine.original import Original

_SMALL_PARTS = (
    "wav2vec2.feature_extractor",
    "wav2vec2.feature_projection",
    "wav2vec2.encoder.pos_conv_embed",
    "wav2vec2.encoder.layer_norm",
    "lm_head",
)


@cache
def _original(source: Source, scratch: str) -> Original:
    from asr_worker.engine.original import Original

    # Left to itself, glibc keeps the memory of every layer that has been read and dropped.
    processes.tune_malloc(processes.M_MMAP_THRESHOLD, 2**20)
    if source.language:  # An adapter can be loaded only into layers that are in memory.
        return Original(source)
    # Each layer is read from disk as it is needed.
    places = dict.fromkeys(_SMALL_PARTS, "cpu") | {"wav2vec2.encoder.layers": "disk"}
    logging.getLogger("accelerate").setLevel(logging.ERROR)
    # Masking is for training, and would add a weight that has no place here.
    unmasked = {"mask_time_prob": 0.0, "mask_feature_prob": 0.0}
    return Original(source, device_map=places, offload_folder=scratch, **unmasked)


def _load(source: Source, scratch: str) -> None:
    _original(source, scratch)


def _export(source: Source, scratch: str, folder: Path) -> None:
    from asr_worker.engine import export

    export.write(_original(source, scratch), folder)


def _logits(source: Source, scratch: str, samples: Samples) -> Numbers:
    return _original(source, scratch).logits(samples)


class Helper:
    """The process starts with the first call."""

    def __init__(self, source: Source, cache: Path) -> None:
        cache.mkdir(parents=True, exist_ok=True)
        self.source, self.scratch = source, tempfile.TemporaryDirectory(dir=cache)
        self.process = processes.pool(1)

    def _call[Result](self, function: Callable[..., Result], *arguments: object) -> Result:
        try:
            return self.process.submit(
                function, self.source, self.scratch.name, *arguments
            ).result()
        except BrokenProcessPool:
            self.process = processes.pool(1)  # Or every later sound would fail too.
            raise

    def load(self) -> None:
        self._call(_load)

    def export(self, folder: Path) -> None:
        self._call(_export, folder)

    def logits(self, samples: Samples) -> Numbers:
        return self._call(_logits, samples)

    def end(self) -> None:
        self.process.shutdown(wait=False)
        self.scratch.cleanup()
