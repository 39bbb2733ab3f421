from itertools import accumulate, pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from asr_worker.engine.words import Word
from subtitles import cascade
from subtitles.cues import on_two_lines
from subtitles.sentences import sentences

texts = st.builds(
    str.__add__,
    st.text("aqñ'Kh", min_size=1, max_size=42 - 3),
    st.sampled_from(["", "", "", "", ",", ".", "?", "..."]),
)
spans = st.sampled_from([0, 0, 20, 150, 300, 400, 1300, 5000, 9000])


@st.composite
def speech(draw):
    parts = draw(st.lists(st.tuples(texts, spans, spans), min_size=1, max_size=120))
    times = list(accumulate(ms for _, pause, length in parts for ms in (pause, length)))
    return [Word(text, times[2 * at], times[2 * at + 1], 1) for at, (text, *_) in enumerate(parts)]


def said(text, word_ms=400):
    """Each | is a second of silence."""
    words = enumerate(text.replace("|", " | | ").split())
    return [Word(e, at * word_ms, (at + 1) * word_ms, 1) for at, e in words if e != "|"]


def cues_of(words, translate=str):
    return [cue for each in cascade.passages(words, translate) for cue in each.cues]


@given(speech(), st.data())
def test_cues_never_overlap_break_the_limits_or_lose_a_word(words, data):
    written = []

    def translate(_):
        written.extend(new := data.draw(st.lists(texts, min_size=1, max_size=30)))
        return " ".join(new)

    passages = list(cascade.passages(words, translate))
    cues = [cue for each in passages for cue in each.cues]
    assert " ".join(each.said for each in passages).split() == [each.text for each in words]
    assert " ".join(each.text for each in cues).split() == written
    assert all(one.end_ms <= other.start_ms for one, other in pairwise(cues))
    assert all(a.shown_until_ms <= b.cues[0].start_ms for a, b in pairwise(passages))
    assert cues[0].start_ms == words[0].start_ms
    for cue in cues:
        assert 5000 / 6 <= cue.end_ms - cue.start_ms <= 7000
        assert cue.text.count("\n") <= 1
        assert max(map(len, cue.text.split("\n"))) <= 42


@given(st.text("ab ", min_size=1, max_size=400).filter(str.strip))
def test_a_word_longer_than_a_line_is_broken_and_kept(text):
    cues = cues_of(said("Sí."), lambda _: text * 3 + "x" * 100)
    assert (
        "".join("".join(each.text for each in cues).split())
        == text.replace(" ", "") * 3 + "x" * 100
    )
    assert all(len(line) <= 42 for each in cues for line in each.text.split("\n"))


def test_a_cue_stays_until_it_can_be_read_but_not_into_the_next():
    alone, crowded, _ = cues_of(
        said("Ven aquí ya. ||||| Ven aquí ya. Ya voy."), lambda _: "k" * 34 + " hamuy"
    )
    assert alone.end_ms == 1000 * 40 // 17
    assert crowded.end_ms - crowded.start_ms == 1200


def test_no_cue_stays_over_a_long_pause_within_a_sentence():
    (passage,) = cascade.passages(said("Yo te lo diría ||| pero no puedo"))
    assert [(each.start_ms, each.end_ms) for each in passage.cues] == [(0, 1600), (4000, 5200)]


def test_lines_break_evenly_and_at_a_comma():
    words = ["Paqarin", "hamusaqmi,", "hinaspa", "qanwan", "chakraman", "risun"]
    assert on_two_lines(words) == "Paqarin hamusaqmi,\nhinaspa qanwan chakraman risun"


@pytest.mark.parametrize(
    ("text", "lengths"),
    [
        ("Vino el Sr. Quispe hoy. ¿Y tú qué dices?", [5, 4]),
        ("Sí. No. Tal vez mañana.", [5]),
        ("Yo no sé... si vendrá. Es muy tarde.", [5, 3]),
        ("Sin punto alguno || Otra frase más", [3, 3]),
        ("ya " * 100, [70, 30]),
    ],
)
def test_sentences_are_kept_whole(text, lengths):
    assert [len(words) for words, _ in sentences(said(text))] == lengths
