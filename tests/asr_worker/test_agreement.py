"""An export is used only once it has agreed with its original on real speech."""

from functools import partial
from pathlib import Path

import numpy as np
import pytest

from asr_worker.engine import cpu, export, rounding
from asr_worker.engine.agreement import NONE, Agreement
from asr_worker.engine.original import Original
from asr_worker.engine.reading import Reader
from asr_worker.engine.recogniser import Recogniser
from asr_worker.engine.sources import export_folder, locate
from asr_worker.engine.words import sentence
from speech import audio
from tests import models, sounds
from tests.data import MODEL, radio


def texts(route, sounds):
    found = Recogniser(route, Reader(), "").transcribe(enumerate(sounds))
    return [sentence(words) for _, words in found]


def speech(times=1):
    return [partial(audio.decode, radio("I_conductor_009"))] * times


def test_a_real_model_passes_and_is_not_checked_again(model_cache):
    source = locate(MODEL, model_cache)
    route = cpu.OnCpu(source, model_cache)
    first = texts(route, speech())
    assert route.name.startswith("ONNX Runtime int8")
    again = cpu.OnCpu(source, model_cache)
    assert again.name == route.name
    assert texts(again, speech()) == first


def test_weights_that_overflow_on_this_processor_are_never_used(tmp_path, monkeypatch):
    source = locate(MODEL, tmp_path)
    original = Original(source)
    monkeypatch.setattr(rounding, "LARGEST_WEIGHT", 127)
    export.write(original, export_folder(source.version, tmp_path))
    route = cpu.OnCpu(source, tmp_path)
    heard, flags = texts(route, speech(3)), Path("/proc/cpuinfo").read_text()
    if "avx2" in flags and "vnni" not in flags:
        assert "disagrees" in route.name
        assert heard == 3 * texts(original, speech())
    else:
        assert route.name.startswith("ONNX Runtime int8")


def test_a_wrong_export_is_refused_for_good_and_writes_nothing(tmp_path):
    source, other = (
        locate(str(models.wav2vec2(tmp_path / str(seed), seed=seed)), tmp_path) for seed in (0, 1)
    )
    export.write(Original(other), export_folder(source.version, tmp_path))
    clips = [partial(list, [sounds.voice(seconds, 0)]) for seconds in (0.4, 9, 3)]
    route = cpu.OnCpu(source, tmp_path)
    assert texts(route, [partial(list, [sounds.room(3)])]) == [""]
    assert "until there is speech" in route.name
    assert texts(route, clips) == texts(Original(source), clips)
    assert "disagrees" in cpu.OnCpu(source, tmp_path).name


@pytest.mark.parametrize("wrong", [[9, 0, 0], [np.nan] * 3])
def test_an_export_that_never_writes_does_not_agree_through_the_blanks(wrong):
    original = np.float32([[9, 0, 0]] * 9_700 + [[0, 0, 9]] * 300)
    agreement = Agreement(["", " ", "a"], ["only"])
    agreement.add(original[:9_700], {"only": original[:9_700]})
    assert agreement.verdict is None
    agreement.add(original, {"only": np.float32([wrong] * 10_000)})
    assert agreement.verdict == NONE


@pytest.mark.parametrize(("score", "verdict"), [(3.8, "fast"), (2.5, "close")])
def test_the_faster_export_is_chosen_only_if_it_is_nearly_as_close(score, verdict):
    original, fast, close = (np.float32([[0, 0, each]] * 200) for each in (9, score, 4))
    agreement = Agreement(["", " ", "a"], ["fast", "close"])
    agreement.add(original, {"fast": fast, "close": close})
    assert agreement.verdict == verdict
