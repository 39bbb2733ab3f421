import pytest
from hypothesis import given
from hypothesis import strategies as st

from speech.convention import ANYWHERE, END, START, WORD, Convention, Rule

ALPHABET = "a ch chh ch' h i k kh k' l ll m n ñ p ph p' q qh q' r s sh t th t' u w y"
RULES = [
    Rule(START, "huq", "huk"),
    Rule(START, "huqari", "huqari"),
    Rule(WORD, "chaqra", "chakra"),
    Rule(ANYWHERE, "lq", "llq"),
    Rule(ANYWHERE, "j", "h"),
    Rule(END, "j", "q"),
    Rule(ANYWHERE, "c", "k"),
]


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        ("¡Huq, huqta!", "huk hukta"),
        ("huqariy ahuq", "huqariy ahuq"),
        ("chaqra chaqrapi", "chakra chaqrapi"),
        ("alqu allqu", "allqu allqu"),
        ("jatunpaj", "hatunpaq"),
        ("cunan chay ch’aki", "kunan chay ch'aki"),
        ("huq'u", "huq'u"),
    ],
)
def test_the_longest_and_narrowest_rule_wins_on_whole_letters(written, expected):
    assert Convention(RULES, ALPHABET).normalise(written) == expected


def test_a_draft_keeps_its_punctuation():
    assert Convention(RULES, ALPHABET).respell("¿huq, 'alqu'?") == "¿huk, 'allqu'?"


@given(st.text("ahjlqcu' .\n", max_size=40))
def test_rules_that_change_nothing_change_nothing(text):
    same = [Rule(rule.scope, rule.written, rule.written) for rule in RULES]
    assert Convention(same, ALPHABET + " ( *").respell(text) == text


@pytest.mark.parametrize(
    ("text", "is_mixed"),
    [("ch'aki t'anta 12", False), ("qella orqo q'oñi", False), ("kay radio", True), ("pero", True)],
)
def test_spanish_is_told_by_its_letters(text, is_mixed):
    assert Convention([], ALPHABET).is_mixed(text) is is_mixed
