import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks import keystrokes
from speech import comparing, marks
from speech.convention import Convention, Rule
from speech.lexicon import Lexicon
from tests.data import shared

WORDS = {"t'anta": 30, "tanta": 1, "uywa": 20, "hampiq": 5, "chaymanta": 40, "chaypi": 50}


@pytest.fixture(autouse=True)
def _small(monkeypatch):
    monkeypatch.setattr("speech.lexicon.FEWEST_WORDS", 1)


def best(text, *rules, words=WORDS):
    opinions = Lexicon(words, Convention(rules)).opinions(text)
    return [each.corrections[0].text if each.is_doubtful else None for each in opinions]


def test_slips_lost_spaces_and_stray_ones_are_corrected():
    assert best("Hampik chaypi uywahampiq") == ["Hampiq", None, "uywa hampiq"]
    assert best("chay manta")[0] == "chaymanta"


def test_a_spelling_rule_is_offered_even_before_there_is_a_corpus():
    assert best("huq wasi", Rule("word", "huq", "huk"), words={}) == ["huk", None]


def test_spanish_marks_and_numbers_are_left_alone():
    assert best("{hampik uywahampiq}pi [noise] 951") == [None, None, None]


def test_completions_are_the_commonest_first():
    assert Lexicon(WORDS, Convention()).completions("chay", 5) == ["chaypi", "chaymanta"]


def test_marks_are_no_part_of_what_models_learn():
    assert Convention().normalise("[noise] {Escuela}pi, [private]ta [ ruido ]") == "escuelapi ta"


def test_an_edited_word_keeps_its_time_and_loses_its_confidence():
    heard = [
        {"text": text, "start_ms": start, "end_ms": start + 800, "confidence": 0.5}
        for text, start in [("nuka", 0), ("uywahamp", 1000), ("kani", 3000)]
    ]
    timed = comparing.timed("Ñuqa, [noise] uywa hamp kani.", heard)
    assert [tuple(each.values()) for each in timed] == [
        (0, 800, None),
        (1000, 1400, None),
        (1400, 1800, None),
        (3000, 3800, 0.5),
    ]


@given(st.text("aq'ñ{}[] .😀", max_size=30), st.lists(st.text("aqñ", max_size=5), max_size=5))
def test_any_text_gets_times_and_opinions_for_its_words(text, heard):
    words = [
        {"text": each, "start_ms": 100 * at, "end_ms": 100 * at + 80, "confidence": 1}
        for at, each in enumerate(heard)
    ]
    timed, opinions = comparing.timed(text, words), Lexicon(WORDS, Convention()).opinions(text)
    assert len(timed) == len(list(opinions)) == len(list(marks.words(text)))
    assert all(each["start_ms"] <= each["end_ms"] for each in timed if each)


@pytest.mark.parametrize(("said", "is_flagged"), [("Huq alqu.", False), ("Parashan", True)])
def test_another_spelling_is_no_misreading(said, is_flagged):
    assert (comparing.mismatch(said, "juk allqo") > comparing.misread_from([])) == is_flagged


def test_the_desk_saves_most_of_a_simulated_transcribers_keys():
    pairs = keystrokes.drafts(shared("qxp-scoring"))[184::2]
    typed, plain, desk = keystrokes.counts(pairs, keystrokes.lexicon_of(shared("qxp-tables")))
    assert desk <= min(typed / 10, plain / 2)
