"""What a run has to work with: its models, its spelling and its time."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path

import torch
from transformers import set_seed

from asr_worker.engine import sources
from asr_worker.engine.errors import ModelError
from asr_worker.engine.sources import Source
from asr_worker.training import preparation
from asr_worker.training.examples import Example
from speech import processes
from speech.convention import Convention

# Each corpus's name, and where it is unpacked.
Corpora = Mapping[str, Path]
Read = Mapping[str, list[Example]]

# Well above the audio that a core learns from in a second, with a model of wav2vec2-base's size.
_MS_A_CORE, _CORES_A_GPU, _BASE_SIZE = 4_000, 500, 12 * 768**2
_LEAST_READ_MS = 20 * 60_000


@dataclass(frozen=True)
class Setting:
    """`aligner` cuts long clips where the base model cannot yet recognise anything."""

    aligner: str
    cache: Path
    convention: Convention
    seconds: float
    say: Callable[[str], None]

    def located(self, name: str, *families: str) -> Source:
        set_seed(0)
        with sources.explained(name):
            source = sources.locate(name, self.cache)
            if families and (family := source.config.get("model_type")) not in families:
                raise ModelError(f"it is {family}, and this takes {' or '.join(families)}")
            return source

    def hearable_ms(self, source: Source) -> float:
        """Return the most audio that a model could learn from in this time."""
        config, cores = source.config, _CORES_A_GPU * torch.cuda.device_count() or processes.cores()
        width = config.get("hidden_size") or config.get("d_model", 768)
        size: float = config.get("num_hidden_layers", 12) * width**2 / _BASE_SIZE
        return self.seconds * cores * _MS_A_CORE / size

    def read(self, corpora: Corpora, source: Source, find: Callable[[Path], list[Example]]) -> Read:
        """Reading and cutting more than the run can hear would use up its minutes."""
        most_ms = max(self.hearable_ms(source), _LEAST_READ_MS)
        return {
            name: preparation.measured(find(folder), self.say, most_ms)
            for name, folder in corpora.items()
        }
