import json

import pytest
from rapidfuzz.distance import Levenshtein
from transformers import AutoModelForSeq2SeqLM, AutoTokenizer

from asr_worker.engine.errors import ModelError
from speech.spelling import tidy
from subtitles.engine.translator import Translator
from subtitles.training import lesson, letters
from tests import films, models


def by_transformers(folder, translator, texts):
    tokenizer, direction = translator.tokenizer, translator.direction
    first = tokenizer.get_vocab().get(direction.first_token)
    given = tokenizer(
        [direction.before_source + e for e in texts], padding=True, return_tensors="pt"
    )
    search = {"num_beams": 4, "no_repeat_ngram_size": 6, "max_new_tokens": 40}
    search["early_stopping"] = True  # CTranslate2 also stops once four candidates have ended.
    model = AutoModelForSeq2SeqLM.from_pretrained(folder)
    found = model.generate(**given, **search, forced_bos_token_id=first)
    return map(tidy, tokenizer.batch_decode(found, skip_special_tokens=True))


@pytest.mark.parametrize(
    ("family", "language"), [("t5", ""), ("marian", ":quy"), ("nllb", ":quy_Latn")]
)
def test_each_family_learns_and_writes_the_letters_that_its_parent_lacked(
    rimay, tmp_path, monkeypatch, one_thread, model_cache, family, language
):
    monkeypatch.setattr(lesson, "_RATES", dict.fromkeys(lesson._RATES, 4e-3))
    monkeypatch.setattr(lesson, "_CHARACTERS_AN_UPDATE", 200)
    monkeypatch.setattr(lesson, "_LONG_SENTENCE", 0)
    monkeypatch.setattr(lesson, "_PASSES", 16 if family == "t5" else 32)
    parent = films.translator(tmp_path / "parent", family)
    variety = ["--variety", "Ayacucho"] * (not language)
    book = films.phrase_book(tmp_path / "book.csv")
    said = rimay(
        "train_translator", book, "--base", f"{parent}{language}", "--output", "new", *variety
    )
    assert "dropped: repeated" in said
    scores = json.loads((tmp_path / "new/scores.json").read_text())
    own = scores.pop("this model")["chrF++"]
    assert own > 15 + max(each["chrF++"] for each in scores.values())
    translator = Translator("new", model_cache)
    texts = [f"{first} ojo {last}." for first in ("Pan", "Niño", "Casa") for last in films.WORDS]
    written = translator.all(texts)
    assert "ñawi" in " ".join(written) and "t'anta" in " ".join(written).lower()
    # Eight bits decide a near tie differently on each processor.
    expected = by_transformers("new", translator, texts)
    assert Levenshtein.normalized_similarity(" ".join(written), " ".join(expected)) > 0.88
    assert translator.direction.variety == "Ayacucho"
    assert "repeated\t" in (tmp_path / "new/dropped.tsv").read_text()
    if language:
        with pytest.raises(ModelError, match="name one after a colon"):
            Translator("parent", model_cache)


def test_t5_small_gets_its_missing_letters():
    tokenizer = AutoTokenizer.from_pretrained("google-t5/t5-small")
    text, size = "¿Ñuqa t'antata mikhusaqchu, niñoy? ¡Arí!", len(tokenizer)
    assert tokenizer.decode(tokenizer.encode(text), skip_special_tokens=True) != text
    letters.add_missing(tokenizer, [text])
    assert tokenizer.decode(tokenizer.encode(text), skip_special_tokens=True) == text
    assert len(tokenizer) == size


def test_another_kind_of_model_is_refused(tmp_path):
    with pytest.raises(ModelError, match="not a Marian, NLLB or T5"):
        Translator(str(models.wav2vec2(tmp_path / "ears")), tmp_path)
