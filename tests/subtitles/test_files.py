import io

import av
import numpy as np
import pysubs2
import pytest

from speech import soundtrack
from speech.errors import InputError
from subtitles import export, formats
from subtitles.cues import Cue
from tests import films, sounds

CUES = [Cue(500, 2000, "Ñawi t'anta\nwasi"), Cue(2000, 3000, "<b>a</b> & {\\an8} --> b")]
VTT = "WEBVTT\n\nNOTE hecho en casa\n\n" + films.SRT.replace(",", ".")


@pytest.mark.parametrize(
    "content",
    [
        films.SRT.encode("cp1252"),
        films.SRT.encode("utf-16"),
        films.SRT.replace("\n", "\r\n").encode("utf-8-sig"),
        ("Mi película\n\n\n" + films.SRT.replace("\n\n", "\n\n\n")).encode(),
        VTT.encode(),
    ],
)
def test_spanish_subtitles_are_read_however_they_were_saved(content):
    words = formats.read_words(content, "a.txt")
    assert words == formats.read_words(films.SRT.encode(), "a.srt")
    assert [each.text for each in words] == ["Niño", "pan", "ojo", "agua.", "Casa", "pan."]
    assert (words[0].start_ms, words[-1].end_ms) == (1000, 10_000)


@pytest.mark.parametrize("content", [b"", b"hola\n", b"\0\1\2" * 99, b" " * 5_000_000])
def test_what_is_not_subtitles_is_refused(content):
    with pytest.raises(InputError, match=r"a\.srt"):
        formats.read_words(content, "a.srt")


def test_markup_in_a_cue_stays_text():
    assert "&lt;b&gt;a&lt;/b&gt; &amp; {\\an8} --&gt; b" in formats.vtt(CUES, "x --> y")
    assert formats.vtt(CUES, "x --> y").count("-->") == 2
    first, second = pysubs2.SSAFile.from_string(formats.srt(CUES))
    assert (first.start, first.end, first.plaintext) == (500, 2000, CUES[0].text)
    assert len(second.plaintext) == len(CUES[1].text)


def packets(content, kind):
    with av.open(io.BytesIO(content)) as film:
        return [bytes(each) for each in film.demux(getattr(film.streams, kind)) if each.size]


@pytest.mark.parametrize(
    ("form", "ending"),
    [("mp4", ".mp4"), ("mp4", ".mkv"), ("mp4", ".mov"), ("webm", ".webm"), ("matroska", ".mp4")],
)
def test_a_video_gains_a_labelled_track_and_keeps_its_picture_and_sound(form, ending):
    original = films.video(sounds.talk(4), form)
    export.write(io.BytesIO(original), target := io.BytesIO(), ending, CUES, "Máquina")
    for kind in ("video", "audio"):
        assert packets(target.getvalue(), kind) == packets(original, kind)
    with av.open(io.BytesIO(target.getvalue())) as film:
        (track,) = film.streams.subtitles
        assert "Máquina" in track.metadata.values()
        read = [
            (e.pts * e.time_base, shown.dialogue)
            for e in film.demux(track)
            if e.size > 2
            for shown in e.decode()
        ]
    assert [float(start) for start, _ in read] == pytest.approx([0.5, 2], abs=0.1)
    assert read[0][1].decode() == CUES[0].text


def test_a_container_that_cannot_hold_the_film_is_refused():
    with pytest.raises(InputError, match=r"choose \.mkv"):
        export.check(io.BytesIO(films.video(sounds.talk(1))), io.BytesIO(), ".webm")


def test_the_spanish_track_is_heard_on_the_films_own_clock():
    voice = sounds.voice(2)
    film = io.BytesIO(films.video(voice, "matroska", delay=3, other_track=sounds.room(2)))
    heard = np.concatenate(list(soundtrack.decode(film, ["spa"], from_ms=1000)))
    assert np.flatnonzero(abs(heard) > 0.05)[0] / 16_000 == pytest.approx(2.06, abs=0.1)
