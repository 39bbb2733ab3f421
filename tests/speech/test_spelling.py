import pytest
from hypothesis import given
from hypothesis import strategies as st

from speech.spelling import bare, sentence_key, tidy


@pytest.mark.parametrize("mark", "’ʼ‘´`")
def test_every_apostrophe_becomes_one(mark):
    assert tidy(f"t{mark}anta") == "t'anta"


def test_text_is_stored_composed_and_on_one_line():
    assert tidy("\ufeff n\u0303an\u00a0\t\r\nwasi\x00") == "ñan wasi"


def test_case_and_punctuation_do_not_make_a_new_sentence():
    assert sentence_key("¿Imaynalla, 'ÑAÑAY'?") == sentence_key("imaynalla ñañay")


@pytest.mark.parametrize(("one", "other"), [("t'anta", "tanta"), ("ñan", "nan")])
def test_an_ejective_or_a_tilde_does(one, other):
    assert sentence_key(one) != sentence_key(other)


@given(st.text())
def test_tidying_twice_changes_nothing(text):
    assert tidy(tidy(text)) == tidy(text)
    assert bare(tidy(text)) == bare(text)
