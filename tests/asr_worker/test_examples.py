"""Which clips of a corpus a model may learn from, and how long ones are cut."""

import shutil
from functools import partial
from pathlib import Path

import numpy as np
import pytest

from asr_worker.engine.loading import load_recogniser
from asr_worker.training import preparation
from asr_worker.training.examples import Example, for_testing, for_training, of_train_speakers
from asr_worker.training.recipes import recipe_for
from community.site import site_language
from speech import archives
from speech.convention import Convention
from tests import factories as make
from tests import sounds, tones
from tests.data import MODEL, shared
from tests.releases.archives import built

PLAIN = Convention()


def names(examples):
    return sorted(each.file.name for each in examples)


def test_common_voices_splits_are_respected(tmp_path):
    rows = {
        name: f"{name[0]}\t{name}.mp3\t{name}\t2\n" for name in ("a1", "a2", "b1", "b2", "c1", "d1")
    }
    tables = {
        "validated": "a1 a2 b1 b2 c1",
        "train": "a1",
        "dev": "b1",
        "test": "c1",
        "other": "d1",
    }
    for table, own in tables.items():
        lines = ["client_id\tpath\tsentence\tup_votes\n", *map(rows.get, own.split())]
        (tmp_path / f"{table}.tsv").write_text("".join(lines))
    train, dev = preparation.with_dev(for_training(tmp_path, PLAIN, False))
    assert (names(train), names(dev)) == (["a1.mp3"], ["b1.mp3"])
    assert names(for_testing(tmp_path, PLAIN)) == ["c1.mp3"]
    assert names(of_train_speakers(tmp_path, False)) == ["a1.mp3", "a2.mp3"]
    assert names(of_train_speakers(tmp_path, teaches_words=True)) == ["a1.mp3"]


def test_no_more_is_read_than_a_run_can_hear(tmp_path):
    clips, said = for_training(tones.corpus(tmp_path / "tones", 12), PLAIN, False), []
    kept = preparation.measured(clips, said.append, most_ms=5_000)
    assert 5_000 <= sum(each.length_ms for each in kept) < 8_000
    assert said == [f"{12 - len(kept)} left out at random, as there is no time to hear them"]
    assert preparation.measured(clips, said.append, most_ms=5_000) == kept


def test_a_split_of_another_name_is_not_trained_on(tmp_path):
    (table := tmp_path / "a.csv").write_text("path,text,split\na,ka,Train\nb,ka,validation\nc,ka,")
    assert names(for_training(table, PLAIN, False)) == ["a", "c"]


@pytest.mark.django_db
def test_a_release_gives_segments_in_its_own_spelling_and_silver_on_request(tmp_path):
    site_language().spelling_rules.create(scope="word", written="huq", becomes="huk")
    make.publishable(make.recording(of=make.prompt("¡Huq wasi!")))
    first, second = make.publishable(make.answer(seconds=40)).segments.order_by("pk")
    make.silver(first, "pantay")
    make.gold(first, "Huq alqu")
    make.silver(second, "iskay")
    (downloaded := tmp_path / "downloaded").mkdir()
    for stored in built().files.all():
        (downloaded / stored.name).write_bytes(stored.file.read())
    with archives.unpacked(downloaded) as folder:
        shutil.copytree(folder, tmp_path / "release")
    found = {each.text: each for each in for_training(tmp_path / "release", PLAIN, True)}
    assert found.keys() == {"huk wasi", "huk alqu", "iskay"}
    assert len(found["huk alqu"].samples()) == 16 * first.duration_ms
    assert found["iskay"].speaker == found["huk alqu"].speaker != ""
    gold = for_training(tmp_path / "release", PLAIN, False)
    repeated = preparation.weighted(gold, recipe_for("validated", {}))
    assert sorted(each.text for each in repeated) == ["huk alqu"] * 3 + ["huk wasi"]
    assert len(of_train_speakers(tmp_path / "release", False)) == 2


def test_a_stray_archive_does_not_hide_a_folders_own_clips(tmp_path):
    folder = tones.corpus(tmp_path / "tones", 2)
    (folder / "backup.tar").write_bytes(b"")
    with archives.unpacked(folder) as files:
        assert len(for_training(files, PLAIN, False)) == 2


def test_a_dev_set_that_is_made_has_its_own_speakers():
    clips = [
        Example(Path(f"{n}"), None, "a", speaker=f"{n % 30}", length_ms=5000) for n in range(300)
    ]
    train, dev = preparation.with_dev(clips)
    assert (len(train), len(dev)) == (280, 20)
    assert not {each.speaker for each in train} & {each.speaker for each in dev}


@pytest.mark.parametrize("ending", sounds.FORMATS)
def test_a_span_is_the_same_audio_in_every_format(tmp_path, ending):
    speech = sounds.decoded(shared("qxp-radio/clips/radio_novela_capitulo_I_conductor_008.flac"))
    (file := tmp_path / f"a.{ending}").write_bytes(sounds.encoded(speech, ending))
    span, whole = Example(file, (6000, 9000), "").samples(), sounds.decoded(file)
    shift = np.correlate(whole[5900 * 16 : 9100 * 16], span).argmax() / 16 - 100
    assert len(span) == 3000 * 16
    assert abs(shift) <= 20


def test_a_long_clip_is_cut_where_its_text_is_even_by_an_english_model(tmp_path, model_cache):
    clips = preparation.measured(for_training(shared("qxp-radio"), PLAIN, False)[:6], print)
    samples = np.concatenate([each.samples() for each in clips])
    (file := tmp_path / "long.flac").write_bytes(sounds.encoded(samples, "flac"))
    long = Example(file, None, " ".join(each.text for each in clips), length_ms=len(samples) // 16)
    parts = preparation.shortened(
        [long], 15_000, partial(load_recogniser, MODEL, model_cache), print
    )
    assert " ".join(each.text for each in parts) == long.text
    assert max(each.length_ms for each in parts) <= 15_000
    known = np.cumsum([(0, 0), *((len(each.text) + 1, each.length_ms) for each in clips)], axis=0)
    cuts = np.cumsum([(len(each.text) + 1, each.length_ms) for each in parts], axis=0)
    assert np.abs(np.interp(cuts[:, 0], *known.T) - cuts[:, 1]).max() < 1200
