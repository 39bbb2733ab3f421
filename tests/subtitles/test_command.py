import av
import numpy as np
import pysubs2
import pytest
from faster_whisper.vad import get_speech_timestamps

from speech.errors import InputError
from speech.scoring import error_rates
from speech.spelling import bare
from subtitles import cascade, hearing
from tests import films, sounds
from tests.data import MODEL, SPANISH_MODEL, radio, size


def test_real_spanish_is_heard_and_cued_where_it_is_spoken(tmp_path, model_cache):
    clips, texts = zip(*films.readings(), strict=True)
    sound, spans = films.soundtrack(clips)
    film = films.video(sound, target=tmp_path / "film.mp4")
    words = hearing.words(film, hearing.SPANISH, hearing.spanish(SPANISH_MODEL, model_cache))
    passages = list(cascade.passages(words))
    heard = bare(" ".join(each.said for each in passages))
    assert error_rates([(bare(" ".join(texts)), heard)]).wer <= size(25, 12)
    starts = [cue.start_ms for each in passages for cue in each.cues]
    assert all(any(start - 100 <= each < end for start, end in spans) for each in starts)
    for clip, (start, _) in zip(clips, spans, strict=True):
        begins = start + get_speech_timestamps(clip, speech_pad_ms=0)[0]["start"] // 16
        assert abs(next(each for each in starts if each >= start - 100) - begins) <= 300


def test_music_and_silence_give_no_cues(rimay, tmp_path, translator):
    films.video(np.concatenate([films.music(20), sounds.room(15)]), target=tmp_path / "a.mp4")
    models = ("--model", SPANISH_MODEL, "--translator", translator)
    assert "no speech" in rimay("subtitle", "a.mp4", "--output", "a.srt", *models)
    assert (tmp_path / "a.srt").read_text() == ""


def test_spanish_subtitles_replace_recognition(rimay, tmp_path, translator):
    films.video(sounds.room(11), target=tmp_path / "a.mp4")
    (tmp_path / "es.srt").write_text(films.SRT)
    given = ("subtitle", "a.mp4", "--spanish", "es.srt", "--translator", translator, "--output")
    assert "Machine translation into Puno Quechua" in rimay(*given, "A.VTT")
    assert "NOTE Machine translation" in (tmp_path / "A.VTT").read_text()
    # Random weights write any number of cues for a sentence.
    starts = [each.start for each in pysubs2.load(tmp_path / "A.VTT")]
    assert starts[0] == 1000 and 8000 in starts
    rimay(*given, "b.mkv")
    with av.open(tmp_path / "b.mkv") as film:
        assert [each.type for each in film.streams] == ["video", "audio", "subtitle"]
    for output, why in [("es.srt", "exists"), ("a.mp4", "exists"), ("a.doc", "must end in")]:
        with pytest.raises(InputError, match=why):
            rimay(*given, output)
    assert (tmp_path / "es.srt").read_text() == films.SRT


def test_quechua_speech_gets_captions_from_the_sites_recogniser(rimay, tmp_path):
    speech = sounds.decoded(radio("I_conductor_012"))
    films.video(np.concatenate([films.music(5), sounds.room(1), speech]), target=tmp_path / "a.mp4")
    assert "captions" in rimay(
        "subtitle", "a.mp4", "--quechua", "--model", MODEL, "--output", "a.srt"
    )
    cues = pysubs2.load(tmp_path / "a.srt")
    assert 5900 < cues[0].start < 6600
    assert len("".join(each.text for each in cues)) > 20
