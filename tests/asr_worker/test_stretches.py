import tracemalloc
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from asr_worker.engine.stretches import CTC_CUTTING, stretches
from asr_worker.engine.words import Symbols, Word, read_frames
from speech import pauses
from tests import sounds
from tests.data import radio

SPELLINGS = ["", " ", "L", "a", " ñan"]


def heard_places(*parts):
    places = [each.places for each in stretches(parts, CTC_CUTTING)]
    return [place for each in places for place in each.tolist() if place >= 0]


@given(st.lists(st.tuples(st.integers(1, 40), st.integers(0, 8)), min_size=1, max_size=4))
def test_every_moment_of_voice_is_heard_once_and_at_its_own_place(turns):
    parts = [each for said, rest in turns for each in (sounds.voice(said, said), sounds.room(rest))]
    whole, found = pauses.frames(np.concatenate(parts)), list(stretches(parts, CTC_CUTTING))
    places = np.concatenate([each.places[each.places >= 0] for each in found])
    assert (np.diff(places) > 0).all()
    assert set(np.flatnonzero(whole.std(axis=1) > 0.02)) <= set(places)
    for each in found:
        own = each.places >= 0
        assert (pauses.frames(each.samples)[own] == whole[each.places[own]]).all()
        assert len(each) * 20 <= CTC_CUTTING.longest_ms + 2 * CTC_CUTTING.context_ms


def test_room_noise_around_real_speech_is_left_out():
    speech = sounds.decoded(radio("I_conductor_008"))
    places = heard_places(sounds.room(2), speech, sounds.room(2))
    assert 85 <= places[0] <= 100
    assert 0 <= places[-1] + 1 - (100 + len(speech) // pauses.FRAME) <= 15


def test_a_distant_second_speaker_is_not_taken_for_silence():
    near, far = sounds.decoded(radio("I_conductor_008")), sounds.decoded(radio("I_conductor_009"))
    places = np.array(heard_places(near, far / 20))
    assert (places >= len(near) // pauses.FRAME).sum() > 0.9 * len(far) / pauses.FRAME


@pytest.mark.parametrize(
    "samples", [np.zeros(48_000, np.float32), sounds.room(45), sounds.voice(0.01), sounds.room(0)]
)
def test_silence_is_not_heard_at_all(samples):
    assert heard_places(samples) == []


def test_an_hour_takes_no_more_memory_than_minutes():
    def peak(minutes):
        block = sounds.talk(10)
        tracemalloc.start()
        count = sum(1 for _ in stretches((block for _ in range(6 * minutes)), CTC_CUTTING))
        most = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        assert count > 3 * minutes
        return most

    assert peak(60) < 1.2 * peak(3)


@pytest.mark.parametrize("cuts", [(), (2,), (4, 5), (7, 10)])
def test_frames_become_the_same_timed_words_wherever_they_were_cut(cuts):
    best = np.array([0, 2, 2, 0, 2, 3, 1, 1, 0, 3, 4])
    doubt = np.array([1, 0.5, 0.1, 0, 0.2, 0.2, 1, 1, 1, 0.5, 0])
    parts = [
        Symbols(best[start:end], doubt[start:end], np.arange(start, end))
        for start, end in pairwise([0, *cuts, len(best)])
    ]
    assert read_frames(parts, SPELLINGS) == [
        Word("lla", 20, 120, 0.561),
        Word("a", 180, 200, 0.607),
        Word("ñan", 200, 220, 1),
    ]


def test_a_word_does_not_reach_across_a_silence_that_was_left_out():
    part = Symbols(np.array([2, 0, 3, 2]), np.zeros(4), np.array([10, 500, 501, 502]))
    assert read_frames([part], SPELLINGS) == [Word("lal", 10_000, 10_060, 1)]


def test_a_word_that_runs_over_a_pause_says_where():
    best = np.array([1, 0, 2] + [0] * 20 + [2, 1, 3, 1])
    heard = Symbols(best, np.zeros(len(best), np.float32), np.arange(len(best), dtype=np.int32))
    joined, alone = read_frames([heard], ["", "a", "k", " "])
    assert [(e.text, e.start_ms, e.end_ms) for e in joined.pieces] == [
        ("ak", 0, 60),
        ("ka", 460, 500),
    ]
    assert (joined.text, alone.text, alone.pieces) == ("akka", "a", ())
