"""From a model's name to a recogniser, on the fastest route that this machine has for it."""

import ctypes
from pathlib import Path

from asr_worker.engine import network, sources
from asr_worker.engine.reading import PooledReader, Reader
from asr_worker.engine.recogniser import Recogniser, Route
from asr_worker.engine.sources import Source
from speech import processes

_MOST_DECODERS = 16


def _has_gpu() -> bool:
    """Ask torch only where there is a driver: importing it takes seconds and 600 MB."""
    try:
        ctypes.CDLL("libcuda.so.1")
    except OSError:
        return False
    import torch

    return torch.cuda.is_available()


def _route(source: Source, cache: Path, has_gpu: bool) -> Route:
    if network.describes(source.config) and not has_gpu:
        from asr_worker.engine.cpu import OnCpu

        return OnCpu(source, cache)

    import torch

    from asr_worker.engine.checked_gpu import CheckedGpu
    from asr_worker.engine.original import Original
    from asr_worker.engine.whisper import Whisper

    device = torch.device("cuda" if has_gpu else "cpu")
    if source.config.get("model_type") == "whisper":
        return Whisper(source, device)
    if network.describes(source.config):
        return CheckedGpu(Original(source), device)
    return Original(source, device_map=device)


def load_recogniser(name: str, cache: Path) -> Recogniser:
    """Load a Hugging Face id, a folder or a fairseq checkpoint. What is made stays in `cache`."""
    with sources.explained(name):
        source, has_gpu = sources.locate(name, cache), _has_gpu()
        decoders = min(max(processes.cores() - 2, 1), _MOST_DECODERS)
        reader = PooledReader(decoders) if has_gpu else Reader()
        return Recogniser(_route(source, cache, has_gpu), reader, source.version)
