import random
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from asr_worker.engine.words import Word
from speech.alignment.cuts import align
from speech.alignment.texts import Line, read_lines
from speech.errors import InputError

SYLLABLES = [c + v + end for c in "chklmnpqrstwy" for v in "aiu" for end in ("", "", "n", "s")]


def invented(count, seed=0, syllables=SYLLABLES):
    draw = random.Random(seed)
    words = lambda: ("".join(draw.choices(syllables, k=3)) for _ in range(draw.randint(4, 9)))  # noqa: E731
    return [" ".join(words()) for _ in range(count)]


def heard(said, wrong=0.15):
    """Return words as a model errs in them, their loudness, and when each text is said."""
    draw, words, times, now = random.Random(1), [], [], 500
    for text in said:
        start = now
        for word in text.split():
            letters = (draw.choice(["", "a", "kt"]) if draw.random() < wrong else e for e in word)
            words.append(Word("".join(letters), now, (now := now + 80 * len(word)), 1))
        times.append((start, now))
        now += 600
    levels = np.full(now // 20, -70, np.float32)
    for start, end in times:
        levels[start // 20 : end // 20] = -20
    return words, levels, times


def is_right(cut, span):
    return -700 < cut.start_ms - span[0] <= 100 and -100 <= cut.end_ms - span[1] < 700


@pytest.mark.parametrize(("introduction", "unread"), [(0, 0), (5, 3), (400, 0), (0, 150)])
def test_neither_other_speech_nor_unread_lines_derail_what_follows(introduction, unread):
    first, skipped, rest = invented(10), invented(unread, 1), invented(40, 2)
    words, levels, times = heard(first + invented(introduction, 3) + rest)
    cuts = align([*map(Line, first + skipped + rest)], words, levels)
    assert {each.status for each in cuts[10 : 10 + unread]} <= {"missing"}
    found = cuts[:10] + cuts[10 + unread :]
    assert all(map(is_right, found, times[:10] + times[-40:], strict=True))
    assert sum(each.status == "accepted" for each in found) > 42


def test_a_text_that_repeats_is_found_each_time_in_its_turn():
    said = invented(30) * 12
    words, levels, times = heard(said)
    assert all(map(is_right, align([*map(Line, said)], words, levels), times, strict=True))


def test_a_number_or_a_word_more_or_less_is_found_but_left_to_a_listener():
    said = invented(9)
    written, words = list(said), said[5].split()
    said[2], written[2] = f"waranqa isqun {said[2]}", f"19 {said[2]}"
    written[5] = " ".join(words[:2] + words[3:])
    written[7] = written[7].replace(" ", " chaymantataq ", 1)
    *sound, times = heard(said, 0.03)
    cuts = align([*map(Line, written)], *sound)
    assert [at for at, each in enumerate(cuts) if each.status != "accepted"] == [2, 5, 7]
    assert all(map(is_right, cuts, times, strict=True))


def test_a_paragraph_is_divided_at_pauses_and_loses_no_word():
    said = invented(24)
    words, levels, times = heard(said)
    cuts = align([Line(" ".join(said), "1:1")], words, levels, 30_000)
    assert " ".join(each.line.text for each in cuts) == " ".join(said)
    assert all(each.end_ms - each.start_ms <= 30_000 and not each.line.key for each in cuts)
    assert all(any(0 <= cut.end_ms - end < 700 for _, end in times) for cut in cuts)


@settings(max_examples=40)
@given(*[st.lists(st.text("aküñ' 7字.", max_size=30), max_size=8)] * 2)
def test_every_line_gets_one_cut_and_cuts_never_overlap(written, said):
    cuts = align([*map(Line, written)], *heard(said)[:2])
    assert [each.line.text for each in cuts] == written
    found = [each for each in cuts if each.status != "missing"]
    assert all(a.start_ms < a.end_ms <= b.start_ms + 20 for a, b in pairwise(found))


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        (
            "a.txt",
            "Huk, iskay.\r\n\r\n1995 watapi\r\nKimsa",
            ["|Huk, iskay.", "|1995 watapi", "|Kimsa"],
        ),
        (
            "a.txt",
            "Mark\n1 Huk,\niskay.\n2. Kimsa\n1) Tawa",
            ["|Mark", "1:1|Huk, iskay.", "1:2|Kimsa", "2:1|Tawa"],
        ),
        ("a.txt", "3:16\tHuk\n3.17 12 runa", ["3:16|Huk", "3:17|12 runa"]),
        (
            "a.SRT",
            "1\n00:00:01,000 --> 00:00:02,000\n<i>Huk</i>\nñan\n"
            "\n2\n00:00:03,000 --> 00:00:04,000\nT’anta",
            ["|Huk ñan", "|T'anta"],
        ),
        ("a.csv", "Willakuy\nClave;Texto\nb7;Huk, iskay\n;;", ["b7|Huk, iskay"]),
    ],
)
def test_texts_are_read_as_people_save_them(name, text, expected):
    for encoding in ("utf-8-sig", "utf-16", "cp1252"):
        assert [f"{e.key}|{e.text}" for e in read_lines(text.encode(encoding), name)] == expected


def test_a_speakers_name_is_not_taken_for_what_they_say():
    lines = read_lines(b"ROSA: Huk\nNisqa: iskay\nInes: Kimsa", "a.txt", ["Rosa", "Inés"])
    assert [(e.speaker, e.text) for e in lines] == [
        ("Rosa", "Huk"),
        ("Rosa", "Nisqa: iskay"),
        ("Inés", "Kimsa"),
    ]


@pytest.mark.parametrize(("content", "why"), [(b" ... \n", "no text"), (b"a" * 5001, "too long")])
def test_a_text_that_cannot_be_used_says_why(content, why):
    with pytest.raises(InputError, match=why):
        read_lines(content, "a.txt")
