"""From a model's name to a recogniser: download it, convert it if need be, and load it."""

import hashlib
import tempfile
from pathlib import Path
from typing import TYPE_CHECKING

from asr_worker.engine.errors import ModelError

if TYPE_CHECKING:
    from asr_worker.engine.ctc import Recogniser

FAIRSEQ_CHECKPOINT = "checkpoint_best.pt"


def _converted(checkpoint: Path, cache: Path) -> Path:
    from asr_worker.engine import fairseq

    file = checkpoint.resolve()
    identity = f"{file} {file.stat().st_size} {file.stat().st_mtime_ns}"
    folder = cache / hashlib.sha256(identity.encode()).hexdigest()[:24]
    if not folder.exists():
        cache.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=cache) as scratch:
            fairseq.convert(file, Path(scratch, "model"))
            if not folder.exists():
                Path(scratch, "model").rename(folder)
    return folder


def _transformers_source(name: str, cache: Path) -> str | Path:
    from huggingface_hub import snapshot_download

    path = Path(name).expanduser()
    if path.is_file():
        return _converted(path, cache)
    if path.is_dir():
        folder = path
    elif path.is_absolute() or name.startswith("."):
        raise ModelError("there is no such file or folder")
    else:
        folder = Path(snapshot_download(name, allow_patterns=[FAIRSEQ_CHECKPOINT, "config.json"]))
    if (folder / FAIRSEQ_CHECKPOINT).exists():
        return _converted(folder / FAIRSEQ_CHECKPOINT, cache)
    return path if path.is_dir() else name


def load_recogniser(name: str, cache: Path) -> "Recogniser":
    """Load a Hugging Face id, a folder or a fairseq checkpoint. Conversions are kept in `cache`."""
    try:
        source = _transformers_source(name, cache)
        from asr_worker.engine.ctc import Recogniser

        return Recogniser(source)
    except ModuleNotFoundError as error:
        message = f"{name} needs {error.name}: install Rimay with its `asr` extra"
        raise ModelError(message) from error
    # The hub client, transformers and torch share no base class for what can go wrong here.
    except Exception as error:
        why = " ".join(str(error).split())[:300] or type(error).__name__
        raise ModelError(f"the model {name} cannot be used: {why}") from error
