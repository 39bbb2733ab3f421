"""From a model's name to files that transformers reads: download and convert as needed."""

import hashlib
import json
import re
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from filelock import FileLock

from asr_worker.engine.errors import ModelError
from speech import processes

FAIRSEQ_CHECKPOINT = "checkpoint_best.pt"
# What a model that Rimay trained has heard.
RECORD = "training.json"
# Its n-gram, if that helped on dev.
NGRAM, NGRAM_WEIGHTS = "ngram.arpa", "ngram.json"
# The language and the variety that a translator trained here writes.
TRANSLATOR = "translator.json"
_MODEL_ENDINGS = {".json", ".safetensors", ".bin"}
# Raise this when the exported graphs change.
_EXPORT_EDITION = 2
_PARTS, _PART = 256, 65_536


@dataclass(frozen=True)
class Source:
    """`language` picks an MMS adapter or Whisper's prefix. `version` follows the content."""

    name: str
    location: str
    folder: Path
    language: str
    version: str
    config: dict[str, Any] = field(compare=False)


@contextmanager
def explained(name: str) -> Iterator[None]:
    """Turn whatever goes wrong in getting a model into one line."""
    try:
        yield
    except ModuleNotFoundError as error:
        message = f"{name} needs {error.name}: install Rimay with its `asr` extra"
        raise ModelError(message) from error
    # The hub client, transformers and torch share no base class for what can go wrong here.
    except Exception as error:
        why = " ".join(str(error).split())[:300] or type(error).__name__
        raise ModelError(f"the model {name} cannot be used: {why}") from error


def made_once(folder: Path, make: Callable[[Path], object]) -> Path:
    """Have `make` create `folder`, whole or not at all, unless another process has."""
    if not folder.exists():
        folder.parent.mkdir(parents=True, exist_ok=True)
        with (
            FileLock(folder.with_suffix(".lock")),
            tempfile.TemporaryDirectory(dir=folder.parent) as scratch,
        ):
            if not folder.exists():
                make(Path(scratch, "new"))
                Path(scratch, "new").rename(folder)
    return folder


def export_folder(version: str, cache: Path) -> Path:
    return cache / f"{version}-int8-{_EXPORT_EDITION}"


def _digest(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:24]


def _stamp(file: Path) -> tuple[str, int, int]:
    return str(file.resolve()), file.stat().st_size, file.stat().st_mtime_ns


def _sample(file: Path) -> bytes:
    """Digest a small file, or parts from all over a large one: training changes every part."""
    digest, size = hashlib.sha256(), file.stat().st_size
    with file.open("rb") as content:
        for start in range(0, size, max(size // _PARTS, _PART)):
            content.seek(start)
            digest.update(content.read(_PART))
    return digest.digest()


def _convert(checkpoint: Path, folder: Path) -> None:
    from asr_worker.engine import fairseq

    fairseq.convert(checkpoint, folder)


def _converted(checkpoint: Path, cache: Path) -> Path:
    def convert(folder: Path) -> None:
        with processes.pool(1) as process:
            process.submit(_convert, checkpoint, folder).result()

    return made_once(cache / _digest(_stamp(checkpoint)), convert)


def split_name(name: str) -> tuple[str, str]:
    """Part a name such as `facebook/mms-1b-all:quz` into the model and the language."""
    match = re.fullmatch(r"(.+):([\w-]+)", name)
    return (match[1], match[2]) if match and not Path(name).expanduser().exists() else (name, "")


def public_name(name: str) -> str:
    """Return a model's name without the folders above it: they may name the operator."""
    model, language = split_name(name)
    if (path := Path(model).expanduser()).exists() or path.is_absolute():
        model = path.resolve().name
    return f"{model}:{language}" if language else model


def locate(name: str, cache: Path) -> Source:
    """Find a Hugging Face id, a folder or a fairseq checkpoint. Conversions stay in `cache`."""
    public, (name, language) = public_name(name), split_name(name)
    path = Path(name).expanduser()
    is_local = path.exists()
    if not is_local:
        if path.is_absolute() or name.startswith("."):
            raise ModelError("there is no such file or folder")
        from huggingface_hub import snapshot_download

        wanted = [FAIRSEQ_CHECKPOINT, "config.json", RECORD, NGRAM, NGRAM_WEIGHTS, TRANSLATOR]
        path = Path(snapshot_download(name, allow_patterns=wanted))
    if (checkpoint := path if path.is_file() else path / FAIRSEQ_CHECKPOINT).exists():
        path, is_local = _converted(checkpoint, cache), True
    if not (path / "config.json").exists():
        raise ModelError(f"it has neither config.json nor {FAIRSEQ_CHECKPOINT}")
    files = sorted(file for file in path.iterdir() if file.suffix in _MODEL_ENDINGS)
    return Source(
        name=public,
        folder=path,
        location=str(path) if is_local else name,
        language=language,
        # The hub's folder is named after the commit.
        version=_digest(list(map(_sample, files)) if is_local else path.name, language),
        config=json.loads((path / "config.json").read_bytes()),
    )
