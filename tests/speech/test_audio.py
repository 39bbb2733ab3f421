import gc
import io
import tracemalloc

import numpy as np
import psutil
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from speech import audio, pauses, takes
from speech.errors import InputError
from tests import sounds
from tests.data import ROOT, shared


def measure(content, longest_ms=3_600_000):
    return takes.measure(io.BytesIO(content), longest_ms)


def refusal(content, **limits):
    with pytest.raises(InputError) as raised:
        measure(content, **limits)
    return raised.value.code


def mp3_of(content):
    mp3 = io.BytesIO()
    audio.write_mp3(io.BytesIO(content), mp3)
    return mp3


@pytest.mark.parametrize("ending", [*sounds.FORMATS, "amr"])
def test_each_format_is_known_by_its_content_and_measured_by_its_samples(ending):
    amr = (ROOT / "tests/fixtures/tone.amr").read_bytes()
    content = amr if ending == "amr" else sounds.encoded(sounds.voice(2), ending)
    take = measure(content)
    assert take.ending == ending
    assert take.duration_ms == pytest.approx(2000, abs=130)
    assert len(sounds.decoded(mp3_of(content))) == pytest.approx(32_000, abs=2100)


@pytest.mark.parametrize(
    "samples", [np.zeros(32_000, np.float32), sounds.room(2), 30 * sounds.room(2)]
)
def test_silence_and_steady_noise_are_refused(samples):
    assert (
        refusal(sounds.encoded(np.concatenate([np.zeros(8000, np.float32), samples]))) == "silent"
    )


def test_no_real_clip_is_taken_for_silence_even_at_a_thirtieth_of_its_level():
    for file in sorted(shared("qxp-radio/clips").iterdir()):
        assert pauses.voice_level(pauses.levels(sounds.decoded(file) / 30)) is not None, file


@pytest.mark.parametrize("content", [b"", b"not audio" * 99, b"\x1aE\xdf\xa3" + bytes(99)])
def test_what_is_not_audio_is_refused(content):
    assert refusal(content) == "broken"


def test_a_tag_in_an_old_encoding_is_no_fault():
    content = sounds.encoded(sounds.voice(2), "wav", title="Ni_o").replace(b"Ni_o", b"Ni\xf1o")
    assert b"Ni\xf1o" in content and not audio.is_plain_mp3(io.BytesIO(content))
    assert measure(content).duration_ms == 2000


def test_decoding_and_encoding_leave_no_threads_behind():
    content = sounds.encoded(sounds.voice(0.5))
    gc.disable()
    try:
        before = psutil.Process().num_threads()
        for _ in range(20):
            mp3_of(content)
        assert psutil.Process().num_threads() < before + 10
    finally:
        gc.enable()


@pytest.mark.parametrize("ending", ["flac", "m4a"])
def test_a_file_that_is_cut_short_is_refused(ending):
    content = sounds.encoded(sounds.voice(6), ending)
    assert refusal(content[: len(content) // 2]) == "broken"


def test_a_playlist_cannot_make_the_decoder_open_another_file(tmp_path):
    (tmp_path / "secret.wav").write_bytes(sounds.encoded(sounds.voice()))
    (tmp_path / "take.wav").write_text("ffconcat version 1.0\nfile secret.wav\n")
    with pytest.raises(InputError):
        sounds.decoded(tmp_path / "take.wav")


def test_audio_past_the_limit_is_refused():
    assert measure(sounds.encoded(sounds.voice(30)), 30_000).spans == ((0, 30_000),)
    assert refusal(sounds.encoded(sounds.voice(30.2)), longest_ms=30_000) == "too_long"


def test_long_speech_is_cut_in_its_pauses():
    stretches = [sounds.voice(seconds) for seconds in (22, 17, 26, 9)]
    whole = np.concatenate([part for each in stretches for part in (each, sounds.room(0.6))][:-1])
    cuts = [end for _, end in measure(sounds.encoded(whole)).spans[:-1]]
    assert cuts == pytest.approx([22_300, 39_900, 66_500], abs=200)


@settings(max_examples=25)
@given(st.integers(1, 100 * audio.RATE), st.integers(5000, 700_000))
def test_pieces_hold_every_sample_once_and_last_at_most_30_s(length, block):
    whole = np.random.default_rng(length).standard_normal(length).astype(np.float32)
    pieces = list(pauses.cut_at_pauses(whole[at : at + block] for at in range(0, length, block)))
    assert np.array_equal(np.concatenate([piece.samples for piece in pieces]), whole)
    assert [piece.start_ms for piece in pieces] == [0, *(piece.end_ms for piece in pieces[:-1])]
    assert max(len(piece.samples) for piece in pieces) <= 30 * audio.RATE


def test_memory_does_not_grow_with_the_length_of_a_take():
    peaks = []
    for seconds in (100, 1000):
        content = sounds.encoded(np.tile(sounds.voice(10), seconds // 10))
        tracemalloc.start()
        measure(content)
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[1] < 1.3 * peaks[0]


def test_the_mp3_drops_the_uploads_tags():
    content = sounds.encoded(sounds.voice(), "mp3", artist="Private Name")
    assert b"Private Name" in content
    assert b"Private Name" not in mp3_of(content).getvalue()


@pytest.mark.parametrize(("start", "end"), [(0, 3000), (100, 2000), (41_020, 47_000)])
def test_a_span_is_read_from_the_right_place(start, end):
    whole = np.concatenate([sounds.voice(1) for _ in range(47)])
    mp3 = mp3_of(sounds.encoded(whole))
    (span,) = audio.decode_span(mp3, start, end)
    assert np.corrcoef(span, whole[start * 16 : end * 16])[0, 1] > 0.99
    excerpt = sounds.decoded(audio.mp3_excerpt(mp3, start, end))
    assert 0 <= len(excerpt) / 16 - (end - start) < 250
