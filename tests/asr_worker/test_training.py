import json
import re
from xml.etree import ElementTree

import numpy as np
import pytest
import torch
from safetensors.torch import load_file
from transformers import (
    AutoConfig,
    AutoProcessor,
    GenerationConfig,
    WhisperForConditionalGeneration,
)

from asr_worker.engine.original import Original
from asr_worker.engine.reading import Reader
from asr_worker.engine.recogniser import Recogniser
from asr_worker.engine.sources import locate
from asr_worker.engine.words import sentence
from asr_worker.training import preparation, progress, recipes
from asr_worker.training.ctc import Ctc
from asr_worker.training.examples import for_training
from community.site import site_language
from speech.convention import Convention
from speech.errors import InputError
from tests import models, sounds, tones

pytestmark = pytest.mark.usefixtures("updates")


def dev_errors(output):
    return tuple(map(float, re.search(r"from ([\d.]+) to ([\d.]+),", output).groups()))


def heard(folder, text):
    recogniser = Recogniser(Original(locate(str(folder), folder)), Reader(), "")
    return sentence(recogniser.recognise([tones.said(text)].copy))


def test_a_model_learns_in_the_sites_spelling_and_says_what_it_was_trained_on(
    rimay, tmp_path, learner
):
    site_language().spelling_rules.create(scope="anywhere", written="k", becomes="c")
    (tones.corpus(tmp_path / "tones") / "3.wav").write_bytes(b"damaged")
    output = rimay("train", "tones", "--base", learner, "--output", "tuned")
    assert "1 left out as missing or damaged, such as 3.wav" in output
    assert dev_errors(output)[1] < 10
    assert heard(tmp_path / "tuned", "ña kaña ka") == "ña caña ca"
    card = (tmp_path / "tuned/README.md").read_text()
    assert re.search(r"- tones: (19|2[01]) clips\n- Whatever `base` was trained on", card)
    assert str(tmp_path) not in card
    assert len(ElementTree.parse(tmp_path / "tuned/curves.svg").findall(".//{*}polyline")) == 2
    assert not (tmp_path / "tuned/unfinished").exists()


@pytest.mark.parametrize(("shape", "recipe"), [("xlsr", "validated"), ("mms", "silver")])
def test_each_ctc_family_trains_by_the_papers_recipes(rimay, tmp_path, shape, recipe):
    base, _ = models.wav2vec2(tmp_path / "base", shape), tones.corpus(tmp_path / "tones", 4)
    name = f"{base}:quz" if shape == "mms" else base
    rimay("train", "tones", "--base", name, "--output", "tuned", "--recipe", recipe)
    before, after = (load_file(each / "model.safetensors") for each in (base, tmp_path / "tuned"))
    moved = {
        name for name in before if name in after and not torch.equal(before[name], after[name])
    }
    assert any("encoder.layers.0" in name for name in moved)
    assert not any("feature_extractor" in name for name in moved)
    assert set(heard(tmp_path / "tuned", "ka ña")) <= set("akqñ' ")


def test_whisper_trains_and_transcribes(rimay, tmp_path, updates):
    updates[0], name = 40, "openai/whisper-tiny"
    sizes = {"d_model": 12, "encoder_layers": 1, "decoder_layers": 1}
    config = AutoConfig.from_pretrained(name, **sizes, encoder_ffn_dim=8, decoder_ffn_dim=8)
    config.update({"encoder_attention_heads": 1, "decoder_attention_heads": 1})
    torch.manual_seed(0)
    model = WhisperForConditionalGeneration(config)
    model.generation_config = GenerationConfig.from_pretrained(name, alignment_heads=None)
    for part in (model, AutoProcessor.from_pretrained(name)):
        part.save_pretrained(tmp_path / "base")
    tones.corpus(tmp_path / "tones", 2, words=["ka"])
    rimay("train", "tones", "--base", "base", "--output", "tuned")
    rimay("transcribe", "tones/0.wav", "--model", "tuned", "--output", "out.tsv")
    assert (tmp_path / "out.tsv").read_text().splitlines()[1].startswith("tones/0.wav\t")
    assert json.loads((tmp_path / "tuned/generation_config.json").read_text())["language"] == "es"
    before, after = (
        load_file(tmp_path / f"{each}/model.safetensors") for each in ("base", "tuned")
    )
    assert not torch.equal(*(each["model.decoder.layer_norm.weight"] for each in (before, after)))


def test_the_best_checkpoint_is_kept_and_not_the_last(rimay, tmp_path, monkeypatch):
    errors, weights = iter([9, 7, 3, 5, 9]), []

    def dev_error(lesson, examples):
        weights.append(lesson.model.lm_head.weight.detach().cpu().clone())
        return next(errors)

    monkeypatch.setattr(Ctc, "dev_error", dev_error)
    base, corpus = models.wav2vec2(tmp_path / "base"), tones.corpus(tmp_path / "tones")
    assert "to 3.00, at update 6" in rimay("train", corpus, "--base", base, "--output", "tuned")
    assert torch.equal(
        load_file(tmp_path / "tuned/model.safetensors")["lm_head.weight"], weights[2]
    )


def test_an_overflow_costs_one_update_and_not_the_run(rimay, tmp_path, monkeypatch):
    loss, factors, errors = Ctc.loss, iter([1, 1, np.nan, np.inf]), iter([9, np.nan, 8, 7, 6])
    monkeypatch.setattr(Ctc, "loss", lambda *given: loss(*given) * next(factors, 1))
    monkeypatch.setattr(Ctc, "dev_error", lambda *given: next(errors))
    base, corpus = models.wav2vec2(tmp_path / "base"), tones.corpus(tmp_path / "tones")
    assert "to 6.00, at update 12" in rimay("train", corpus, "--base", base, "--output", "tuned")
    weights = load_file(tmp_path / "tuned/model.safetensors")
    assert all(each.isfinite().all() for each in weights.values())


def test_a_stopped_run_resumes_but_only_with_the_same_data(rimay, tmp_path, monkeypatch):
    base, corpus = models.wav2vec2(tmp_path / "base"), tones.corpus(tmp_path / "tones")
    loss, calls = Ctc.loss, []

    def stopping(*given):
        calls.append(None)
        if len(calls) == 8:
            raise KeyboardInterrupt
        return loss(*given)

    monkeypatch.setattr(Ctc, "loss", stopping)
    with pytest.raises(KeyboardInterrupt):
        rimay("train", corpus, "--base", base, "--output", "tuned")
    (tmp_path / "tuned/unfinished/checkpoint-8").mkdir()  # As a kill while saving leaves it.
    with pytest.raises(InputError, match="other data"):
        rimay("train", tones.corpus(tmp_path / "b", seed=1), "--base", base, "--output", "tuned")
    assert "12 updates" in rimay("train", corpus, "--base", base, "--output", "tuned")
    assert len(calls) == 8 + 12 - 6


def test_a_run_ends_within_its_minutes(rimay, tmp_path, monkeypatch, updates):
    updates[0], now, loss = 1000, [0], Ctc.loss
    monkeypatch.setattr(Ctc, "loss", lambda *given: now.append(now[-1] + 10) or loss(*given))
    monkeypatch.setattr(progress.Progress, "_now", lambda self: now[-1])
    base, corpus = models.wav2vec2(tmp_path / "base"), tones.corpus(tmp_path / "tones")
    assert "11 updates" in rimay("train", corpus, "--base", base, "--output", "t", "--minutes", 2)


@pytest.mark.parametrize("method", ["kl", "lwf"])
def test_a_method_of_remembering_costs_only_once_the_model_has_moved(tmp_path, method):
    source = locate(str(models.wav2vec2(tmp_path / "base")), tmp_path)
    batch = for_training(tones.corpus(tmp_path / "tones", 3), Convention(), False)
    lesson = Ctc(source, ["kañ"], recipes.Recipe(1), method)
    inputs, model = lesson.inputs(batch), lesson.model.eval()

    def penalty():
        plain = model(**inputs).loss * (0.7 if method == "kl" else 1) / (3 * 3)
        return (lesson.loss(model, inputs) - plain).item()

    assert abs(penalty()) < 1e-4
    model.lm_head.weight.data *= 2
    assert (penalty() > 0.01) == (method == "kl")
    model.wav2vec2.encoder.layer_norm.weight.data *= -1
    assert penalty() > 0.01


def test_pooling_records_both_corpora_and_keeps_the_letters_of_the_base(rimay, tmp_path):
    base = models.wav2vec2(tmp_path / "base")
    old, new = tones.corpus(tmp_path / "a", 8), tones.corpus(tmp_path / "b", 2, seed=1)
    with pytest.raises(InputError, match="--old"):
        rimay("train", new, "--base", base, "--output", "tuned", "--method", "pooled")
    rimay("train", new, "--old", old, "--base", base, "--output", "tuned", "--method", "lwf")
    record = json.loads((tmp_path / "tuned/training.json").read_text())
    assert record["corpora"] == ["a (old): 8 clips", "b: 2 clips"]
    assert {"q", "'"} <= json.loads((tmp_path / "tuned/vocab.json").read_text()).keys()


def test_old_clips_that_the_base_has_learnt_are_no_dev(rimay, tmp_path, monkeypatch):
    base, old = models.wav2vec2(tmp_path / "base"), tones.corpus(tmp_path / "a", 19)
    rimay("train", old, "--base", base, "--output", "first")
    monkeypatch.setattr(preparation, "_FEWEST_FOR_DEV", 10)
    checked = []
    monkeypatch.setattr(Ctc, "dev_error", lambda self, dev: checked.extend(dev) or 0)
    new = tones.corpus(tmp_path / "b", seed=1)
    rimay("train", new, "--old", old, "--base", "first", "--output", "second")
    assert {each.file.parent.name for each in checked} == {"b"}


def test_pretraining_lowers_its_loss_and_passes_its_record_on(rimay, tmp_path):
    base, corpus = models.wav2vec2(tmp_path / "base"), tones.corpus(tmp_path / "tones")
    (corpus / "clips.csv").unlink()
    long = np.concatenate([tones.said("kaña ña ")] * 18)
    (corpus / "long.ogg").write_bytes(sounds.encoded(long, "ogg"))
    first, best = dev_errors(rimay("pretrain", corpus, "--base", base, "--output", "pre"))
    assert best < first
    rimay("train", tones.corpus(tmp_path / "gold", 3, seed=1), "--base", "pre", "--output", "tuned")
    record = json.loads((tmp_path / "tuned/training.json").read_text())
    assert [each.split(":")[0] for each in record["corpora"]] == ["tones", "gold"]
    assert record["unknown"] == ["base"]
