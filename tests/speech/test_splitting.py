import random

import pytest

from speech import leaks
from speech.leaks import Item
from speech.respellings import families
from speech.splitting import Given, assign


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("Huk allqu iskay chakrapi llamk'an.", "juk alqo ishkay chaqrapi llank’an"),
        ("Haku ya, riqsinakusunchis", "¡Hakuyá riqsinakusunchis!"),
        ("Nuqaq wasiy", "noqaj huasiy"),
        ("Paykunaqa llaqtata rinqaku paqarin", "Paykunaqa llaqtata rinkaku paqarinmi"),
    ],
)
def test_respellings_are_one_sentence(one, other):
    assert len(set(families([one, other]).values())) == 1


def test_different_sentences_are_not():
    texts = [
        "Kay wasi",
        "Chay wasi",
        "Qilla kayqa hatun huchan",
        "Suwa kayqa hatun huchan",
        "1 sara",
        "11 sara",
    ]
    assert len(set(families(texts).values())) == len(texts)


def sentence(number):
    return f"{number} {number * 7919} {number * 104729}"


def clips(rows):
    return [
        Item(f"{at}.mp3", f"s{speaker}", sentence(text), text < 40, is_gold=text < 45)
        for at, (speaker, text) in enumerate(rows)
    ]


@pytest.mark.parametrize("seed", range(3))
def test_splits_never_leak_hold_out_only_gold_and_never_move(seed):
    chance = random.Random(seed)
    first, more = (
        [(int(30 * chance.random() ** 3), chance.randrange(50)) for _ in range(200)]
        for _ in range(2)
    )
    before = clips(first + [(speaker, 44) for speaker in range(20)])
    earlier = assign(before)
    used = [item for item in before if earlier.of(item) != "unassigned"]
    fixed = Given(
        {item.speaker: earlier.of(item) for item in used},
        {item.text: earlier.of(item) for item in used if item.is_read},
    )
    after = clips(first + [(speaker, 44) for speaker in range(20)] + more)
    later = assign(after, fixed)
    assert [later.of(item) for item in used] == [earlier.of(item) for item in used]
    assert leaks.require_no_leak((later.of(item), item) for item in after) == []
    assert all(item.is_gold for item in after if later.of(item) in ("dev", "test"))


def test_a_spelling_between_two_released_splits_joins_neither():
    ours, theirs, between = (
        "llaqtapata tarpusqa rin",
        "llaqtapata tarpusqa rinta",
        "llaqtapata tarpusqa rint",
    )
    items = [Item(text, "a", text, True) for text in (ours, between)] + [
        Item("b", "b", theirs, True)
    ]
    assignment = assign(items, Given({"a": "train", "b": "test"}, {ours: "train", theirs: "test"}))
    assert [assignment.of(item) for item in items] == ["train", "unassigned", "test"]


def test_dev_and_test_prefer_speakers_whose_overlap_is_known():
    items = [
        Item(f"{space}{speaker}-{n}", f"{space}{speaker}", "ari", False, id_space=space)
        for space in ("", "Common Voice")
        for speaker in range(15)
        for n in range(3 if space else 5)
    ]
    assignment = assign(items)
    assert {item.id_space for item in items if assignment.of(item) != "train"} == {""}


def test_one_speaker_with_most_of_the_clips_does_not_empty_train():
    items = clips([(0, 0)] * 80 + [(speaker, 44) for speaker in range(20)])
    assert list(assign(items).speakers.values()).count("train") == 10


def test_too_few_speakers_get_no_splits():
    assert assign(clips([(speaker, 44) for speaker in range(14)] * 50)) is None
