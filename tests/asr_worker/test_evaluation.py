import json
import shutil

import numpy as np
import pytest

from asr_worker.engine.sources import locate
from asr_worker.training.examples import for_training
from asr_worker.training.record import Record
from speech import intervals
from speech.convention import Convention
from speech.errors import InputError
from tests import models, sounds, tones

LONG = "Kaña aka ka ña kaña aka ka ña kaña aka ka ña kaña aka ka ña"


@pytest.fixture
def model(tmp_path, model_cache):
    """A family that needs no export, with a record of having heard the corpus `old`."""
    folder = models.wav2vec2(tmp_path / "model", "base", family="hubert")
    (tones.corpus(tmp_path / "old", 2, seed=9, speakers="xy") / "long.tsv").write_text(
        f"path\tsentence\nlong.wav\t{LONG}\n"
    )
    (tmp_path / "old/long.wav").write_bytes(sounds.encoded(sounds.voice()))
    heard = for_training(tmp_path / "old", Convention(), False)
    Record.of(locate(str(folder), model_cache)).adding("old", heard).write(folder)
    return folder


def test_models_are_compared_by_group_with_the_rates_that_score_gives(rimay, tmp_path, model):
    other = models.wav2vec2(tmp_path / "<b>other", "base", seed=1, family="hubert")
    tones.corpus(tmp_path / "test", words=["ka", "ña", "aka", "ba"])
    tones.corpus(tmp_path / "radio", 3, seed=1)
    both = ("--model", model, "--model", other)
    printed = rimay("evaluate", "test", "--out-of-domain", "radio", *both, "--output", "out")
    test, radio = json.loads((tmp_path / "out/results.json").read_text())["sets"]
    rimay("transcribe", "test", "--model", model, "--output", "heard.tsv")
    scored = json.loads(rimay("score", "test/clips.csv", "heard.tsv", "--json", "--normalise"))

    groups = {each["name"]: each for each in test["results"][0]["groups"]}
    for rate in ("wer", "cer", "uwer"):
        assert groups["all"][rate]["value"] == round(scored[rate], 2)
    assert groups["all"]["cer"]["low"] < scored["cer"] < groups["all"]["cer"]["high"]
    assert groups["monolingual"]["clips"] + groups["code-mixed"]["clips"] == 24
    assert groups["twenties"]["clips"] == groups["female_feminine"]["clips"] == 12
    assert [each["name"] for each in radio["results"][0]["groups"][:2]] == ["all", "out-of-domain"]
    assert sum(bool(each["cer_above_best"]) for each in test["results"]) == 1
    assert all(each["speed"] > 0 and each["letters"] for each in test["results"])
    assert "There is no record of what <b>other was trained on" in printed
    page = (tmp_path / "out/results.html").read_text()
    assert "&lt;b&gt;other" in page
    assert "<b>other" not in page


@pytest.mark.parametrize(
    ("row", "way"),
    [
        ("new\tcopy.wav\tka", "clips"),
        (f"new\tb.wav\t¡{LONG.replace('k', 'q')}!", "texts"),
        ("x\tb.wav\tka", "speakers"),
    ],
)
def test_there_is_no_score_on_what_a_model_has_met(rimay, tmp_path, model, row, way):
    shutil.copy(tmp_path / "old/0.wav", tmp_path / "copy.wav")
    (tmp_path / "b.wav").write_bytes(sounds.encoded(sounds.voice()))
    (tmp_path / "test.tsv").write_text(f"client_id\tpath\tsentence\n{row}\n")

    def result():
        return json.loads((tmp_path / "out/results.json").read_text())["sets"][0]["results"][0]

    command = ("evaluate", "test.tsv", "--model", model, "--output", "out")
    with pytest.raises(InputError, match="overlaps what model was trained on"):
        rimay(*command)
    assert (result()["shared"], result()["groups"]) == ({way: 1}, [])
    if way == "speakers":
        assert "1 by their speaker" in rimay(*command, "--allow-shared-speakers")
        assert result()["groups"]
    else:
        with pytest.raises(InputError):
            rimay(*command, "--allow-shared-speakers")


def test_a_damaged_clip_or_record_is_named(rimay, tmp_path, model):
    (tones.corpus(tmp_path / "test", 2) / "1.wav").write_bytes(b"damaged")
    with pytest.raises(InputError, match=r"1\.wav: the audio cannot be read"):
        rimay("evaluate", "test", "--model", model)
    (model / "training.json").write_text("[]")
    with pytest.raises(InputError, match=r"training\.json of model cannot be read"):
        rimay("evaluate", "test", "--model", model)


def test_an_interval_holds_the_true_rate_about_as_often_as_it_says():
    random, held = np.random.default_rng(0), 0
    speakers = np.repeat(np.arange(25), 8)
    for _ in range(60):
        errors = random.binomial(50, random.uniform(0.05, 0.35, 25)[speakers])
        rate = intervals.ratio(errors.tolist(), [50] * 200, list(map(str, speakers)))
        held += rate.low <= 20 <= rate.high
    assert 52 <= held <= 60


def test_confusions_count_what_was_written_for_what_was_said():
    found = intervals.confusions([("q'apa", "qapa"), ("t'aqa", "taka"), (["huk"], ["huk", "mi"])])
    assert found == {("'", ""): 2, ("q", "k"): 1, ("", "mi"): 1}
