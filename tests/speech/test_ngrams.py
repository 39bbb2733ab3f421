import pytest
from flashlight.lib.text.decoder.kenlm import KenLM
from flashlight.lib.text.dictionary import Dictionary
from hypothesis import given
from hypothesis import strategies as st

from speech.ngrams import Ngram


@given(
    texts=st.lists(st.text("akñ' ", min_size=1, max_size=12), min_size=1, max_size=5),
    before=st.text("akñ|z", max_size=7),
)
def test_kenlm_reads_it_and_finds_probabilities_that_sum_to_one(tmp_path_factory, texts, before):
    file = tmp_path_factory.mktemp("ngram") / "ngram.arpa"
    ngram = Ngram.read("".join(Ngram.of(texts[:3]).arpa()))
    ngram = ngram.mixed(Ngram.of(texts[3:])) if texts[3:] else ngram
    file.write_text("".join(ngram.arpa()), "utf-8")
    known = {*"".join(texts).replace(" ", "|"), "z"}
    symbols = Dictionary(sorted({*known, *before}))
    model = KenLM(str(file), symbols)
    state = model.start(False)
    for symbol in before:
        state, _ = model.score(state, symbols.get_index(symbol))
    scores = [model.score(state, symbols.get_index(each))[1] for each in known]
    assert sum(10**each for each in [*scores, model.finish(state)[1]]) == pytest.approx(1, abs=1e-3)
