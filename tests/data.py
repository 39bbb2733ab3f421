"""Real speech and text, read in place from the `shared/data` folder beside the checkout."""

import os
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[1]
DATA = Path(os.environ.get("RIMAY_TEST_DATA", ROOT.parent / "shared" / "data"))
MODEL = "facebook/wav2vec2-base-960h"
TINY_MODEL = ROOT / "tests" / "fixtures" / "fairseq" / "xlsr"


def size(usual, full):
    """With RIMAY_TEST_FULL, a test takes the size that CI has no time for."""
    return full if os.environ.get("RIMAY_TEST_FULL") else usual


SPANISH_MODEL = size("openai/whisper-base", "openai/whisper-small")


def needs(available, what):
    if not available:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{what} is missing")


def shared(name):
    needs((DATA / name).exists(), DATA / name)
    return DATA / name


def radio(name):
    return shared(f"qxp-radio/clips/radio_novela_capitulo_{name}.flac")
