import pytest
from hypothesis import given
from hypothesis import strategies as st

from speech.ngrams import END, START, Ngram

TEXTS = st.lists(st.text("akñ' ", min_size=1, max_size=12), min_size=1, max_size=5)


@given(texts=TEXTS, before=st.text("akñ|z", max_size=7))
def test_after_any_text_the_probabilities_sum_to_one(texts, before):
    ngram = Ngram.of(texts[:3])
    ngram = ngram.mixed(Ngram.of(texts[3:])) if texts[3:] else ngram
    ngram, context = Ngram.read("".join(ngram.arpa())), (START,)
    for symbol in before:
        _, context = ngram.step(context, symbol)
    symbols = {*"".join(texts).replace(" ", "|"), "z", END}
    assert sum(ngram.step(context, each)[0] for each in symbols) == pytest.approx(1, abs=1e-3)


@given(texts=TEXTS)
def test_steps_lose_nothing_by_their_shortened_context(texts):
    ngram, text = Ngram.of(texts), "".join(reversed(texts))
    context, so_far = (START,), 1
    for symbol in [*text.replace(" ", "|"), END]:
        likelihood, context = ngram.step(context, symbol)
        so_far *= likelihood
    assert so_far == pytest.approx(ngram.of_text(text), rel=1e-9, abs=0)
