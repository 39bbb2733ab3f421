"""A transformers model as CTranslate2 runs it, in int8. It is converted once."""

import os
from pathlib import Path
from typing import Any

from asr_worker.engine import sources
from speech import processes

_MOST_THREADS = 8


def runtime_settings() -> dict[str, Any]:
    return {"device": "cpu", "compute_type": "int8"}


def threads() -> int:
    return int(os.environ.get("OMP_NUM_THREADS") or min(processes.cores(), _MOST_THREADS))


def _convert(source: sources.Source, folder: Path) -> None:
    from ctranslate2.converters import TransformersConverter
    from transformers import AutoTokenizer

    from asr_worker.engine import pretrained

    TransformersConverter(source.location).convert(str(folder), quantization="int8")
    AutoTokenizer.from_pretrained(source.location, trust_remote_code=False).save_pretrained(folder)
    if source.config["model_type"] == "whisper":
        pretrained.features(source).save_pretrained(folder)


def converted(source: sources.Source, cache: Path) -> Path:
    def convert(folder: Path) -> None:
        with processes.pool(1) as process:
            process.submit(_convert, source, folder).result()

    return sources.made_once(cache / f"{source.version}-ctranslate2", convert)
