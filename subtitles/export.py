"""Subtitles in each form that people take away, with a label that says who made them."""

from collections.abc import Sequence
from typing import IO

from django.utils.translation import gettext as _

from speech import audio
from subtitles import formats, muxing
from subtitles.cues import Cue

ENDINGS = (".srt", ".vtt", *muxing.KINDS)


def machine_label(is_translated: bool, variety: str) -> str:
    if not is_translated:
        return _("Machine captions")
    if not variety:
        return _("Machine translation into Quechua of an unknown variety")
    return _("Machine translation into %(variety)s Quechua") % {"variety": variety}


def write(
    film: audio.Source, target: IO[bytes], ending: str, cues: Sequence[Cue], label: str
) -> None:
    if ending in muxing.KINDS:
        muxing.write(film, target, ending, cues, label)
    else:
        target.write((formats.srt(cues) if ending == ".srt" else formats.vtt(cues, label)).encode())


def check(film: audio.Source, scratch: IO[bytes], ending: str) -> None:
    if ending in muxing.KINDS:
        muxing.check(film, scratch, ending)
