from dataclasses import replace

import pytest
import torch
from transformers import AutoConfig, AutoModelForCTC

from asr_worker.training import ctc, distillation, recipes
from tests import models


@pytest.fixture
def updates(monkeypatch, one_thread):
    """Shorten the recipes to `updates[0]`. The models are tiny, and learn at a higher rate."""
    whole, count = recipes.recipe_for, [12]
    tiny = {"rate": 1e-3, "head_rate": 1e-2, "update_seconds": None, "only_head": 0, "frozen": 0}
    monkeypatch.setattr(
        recipes, "recipe_for", lambda *given: replace(whole(*given), **tiny, updates=count[0])
    )
    for name in ("PRETRAINING", "DISTILLING"):
        monkeypatch.setattr(recipes, name, replace(getattr(recipes, name), **tiny, updates=80))
    return count


@pytest.fixture
def learner(tmp_path, monkeypatch, updates):
    """A base model that learns the language of tones."""
    # Random convolutions cannot tell a tone once it has been sped up.
    for module in (ctc, distillation):
        monkeypatch.setattr(module, "augmented", lambda samples: samples)
    updates[0], base = 500, models.wav2vec2(tmp_path / "base")
    torch.manual_seed(0)
    config = AutoConfig.from_pretrained(base, conv_bias=False, num_conv_pos_embeddings=16)
    AutoModelForCTC.from_config(config).save_pretrained(base)
    return base
