import jiwer
import pytest
from hypothesis import given
from hypothesis import strategies as st

from speech import pairing, scoring
from speech.errors import InputError

phrases = st.lists(st.sampled_from(["wasi", "pi", "wasipi", "ñan", "q'uñi"]), max_size=12).map(
    " ".join
)


@given(st.lists(st.tuples(phrases.filter(bool), phrases), min_size=1, max_size=4))
def test_wer_and_cer_agree_with_jiwer_and_uwer_is_never_higher(pairs):
    said, heard = map(list, zip(*pairs, strict=True))
    rates = scoring.error_rates(pairs)
    assert rates.wer == pytest.approx(100 * jiwer.wer(said, heard))
    assert rates.cer == pytest.approx(100 * jiwer.cer(said, heard))
    assert rates.uwer <= rates.wer + 1e-9


@pytest.mark.parametrize(
    ("said", "heard", "cost"),
    [
        ("wasi pi", "wasipi", 1 / 6),
        ("wasipi", "wasi pi", 1 / 6),
        ("wasi", "wasa", 1 - 2 * 2 / 6),
        ("huk wasi", "wasi", 1),
        ("a", "b", 1),
        ("huk a b c d e f wasi pi", "a b c d e f wasipi", 1 + 1 / 6),
    ],
)
def test_uwer_costs(said, heard, cost):
    assert scoring.universal_edits(said.split(), heard.split()) == pytest.approx(cost)


def paired(tmp_path, reference, hypothesis):
    for name, rows in [("r.tsv", reference), ("h.tsv", hypothesis)]:
        (tmp_path / name).write_text("path\tsentence\n" + rows)
    return pairing.pair_sentences(tmp_path / "r.tsv", tmp_path / "h.tsv")


def test_clips_are_paired_by_name_in_any_order(tmp_path):
    assert paired(tmp_path, "a\tx\nb\ty\n", "clips/b\t\nclips/a\tz\n") == [("x", "z"), ("y", "")]


@pytest.mark.parametrize(
    ("hypothesis", "cause"),
    [("a\tx\n", "lacks 1 of the 2 clips"), ("a\tx\nb\ty\na\tz\n", "line 4: a second text for a")],
)
def test_a_score_is_never_made_of_some_of_the_clips(tmp_path, hypothesis, cause):
    with pytest.raises(InputError, match=cause):
        paired(tmp_path, "a\tx\nb\ty\n", hypothesis)
