import json
import re
from dataclasses import replace

import pytest
import torch
from transformers import AutoModelForCTC

from asr_worker.engine import pretrained
from asr_worker.engine.original import Original
from asr_worker.engine.sources import locate
from asr_worker.training import pruning, recipes, run
from speech.errors import InputError
from tests import models, tones


@pytest.mark.parametrize("name", ["base", "xlsr", "mms:quz"])
def test_a_student_that_keeps_everything_is_its_teacher(tmp_path, monkeypatch, name):
    shape = name.partition(":")[0]
    models.wav2vec2(tmp_path / shape, shape)
    teacher = pretrained.load_whole(AutoModelForCTC, locate(f"{tmp_path}/{name}", tmp_path)).eval()
    for part, whole in {"_CHANNELS": [1] * 7, "_NEURONS": 1}.items():
        monkeypatch.setattr(pruning, part, whole)
    student = pruning.student_of(teacher, [torch.randn(16_000) for _ in range(4)])
    sound = torch.randn(1, 8000)
    torch.testing.assert_close(student(sound).logits, teacher(sound).logits, atol=0.02, rtol=0)


def test_students_learn_from_untranscribed_audio_and_inherit_the_teachers_record(
    rimay, tmp_path, learner
):
    rimay("train", tones.corpus(tmp_path / "gold"), "--base", learner, "--output", "teacher")
    (tones.corpus(tmp_path / "audio", seed=1) / "clips.csv").unlink()
    tones.corpus(tmp_path / "test", 4, seed=2, speakers="z")
    rimay("distill", "audio", "--teacher", "teacher", "--output", "pruned")
    rimay("distill", "audio", "--teacher", "teacher", "--base", learner, "--output", "other")
    sizes = [
        (tmp_path / each / "model.safetensors").stat().st_size for each in ("pruned", "teacher")
    ]
    assert sizes[0] < 0.9 * sizes[1]
    students = ("--model=pruned", "--model=other")
    for result in json.loads(rimay("evaluate", "test", *students, "--json"))["sets"][0]["results"]:
        assert result["groups"][0]["cer"]["value"] < 20
        card = (tmp_path / result["model"] / "README.md").read_text()
        assert re.search(r"from `teacher`.*- gold: \d+ clips\n- audio: ", card, re.DOTALL)
        with pytest.raises(InputError, match="overlaps"):
            rimay("evaluate", "gold", "--model", result["model"])


def test_a_teacher_that_cannot_be_pruned_needs_a_student(rimay, tmp_path):
    teacher = models.wav2vec2(tmp_path / "teacher", family="hubert")
    with pytest.raises(InputError, match="--base"):
        rimay("distill", tones.corpus(tmp_path / "a", 2), "--teacher", teacher, "--output", "b")


def test_a_student_of_mms_has_its_one_language(rimay, tmp_path, updates, monkeypatch):
    monkeypatch.setattr(recipes, "DISTILLING", replace(recipes.DISTILLING, updates=4))
    monkeypatch.setattr(run, "_LOADERS_FOR_A_CPU", 1)  # A GPU's run has processes that load.
    teacher, corpus = models.wav2vec2(tmp_path / "mms", "mms"), tones.corpus(tmp_path / "a", 2)
    rimay("distill", corpus, "--teacher", f"{teacher}:quz", "--output", "student")
    assert Original(locate("student", tmp_path)).spellings[3:] == list(models.ALPHABETS["quz"])
