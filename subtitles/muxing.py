"""A copy of a video with subtitles as a track. Neither picture nor sound is encoded again."""

import html
from collections import deque
from collections.abc import Sequence
from fractions import Fraction
from typing import IO, Any

import av

from speech import audio
from speech.errors import InputError
from subtitles.cues import Cue
from subtitles.formats import inert

# By the file's ending: the container, and the kind of subtitles that it holds.
KINDS = {
    ".mp4": ("mp4", "mov_text"),
    ".mov": ("mov", "mov_text"),
    ".mkv": ("matroska", "subrip"),
    ".webm": ("webm", "webvtt"),
}
_MILLISECOND = Fraction(1, 1000)
# MP4's encoder takes its font from here.
_STYLE = (
    b"[Script Info]\nScriptType: v4.00+\nPlayResX: 384\nPlayResY: 288\n\n[V4+ Styles]\n"
    b"Format: Name, Fontname, Fontsize, PrimaryColour, BackColour, Alignment\n"
    b"Style: Default,Arial,16,&Hffffff,&Hff000000,2\n"
)


def _packet(cue: Cue, track: Any, codec: str, origin_ms: int) -> av.Packet:
    text = html.escape(cue.text, quote=False) if codec == "webvtt" else inert(cue.text)
    content = text.encode()
    packet = av.Packet(len(content).to_bytes(2) + content if codec == "mov_text" else content)
    packet.stream, packet.time_base, packet.is_keyframe = track, _MILLISECOND, True
    packet.pts = packet.dts = cue.start_ms + origin_ms
    packet.duration = cue.end_ms - cue.start_ms
    return packet


def _copies(film: Any, output: Any, ending: str) -> dict[int, Any]:
    copies = {}
    for stream in (*film.streams.video, *film.streams.audio):
        if not stream.disposition & av.stream.Disposition.attached_pic:
            try:
                copy = copies[stream.index] = output.add_stream_from_template(stream, opaque=True)
            except ValueError as error:
                message = f"a {ending} file cannot hold this film's {stream.type}: choose .mkv"
                raise InputError(message, "container") from error
            copy.metadata.update(stream.metadata)
    return copies


def write(
    source: audio.Source, target: IO[bytes], ending: str, cues: Sequence[Cue], label: str
) -> None:
    container, codec = KINDS[ending]
    with audio.opened(source) as (film, _), av.open(target, "w", container) as output:
        copies, origin_ms = _copies(film, output, ending), max(film.start_time or 0, 0) // 1000
        track: Any = output.add_stream(codec)
        track.codec_context.subtitle_header, track.time_base = _STYLE, _MILLISECOND
        track.metadata.update(language="que", title=label, handler_name=label)
        track.disposition = av.stream.Disposition.default.value
        waiting = deque(cues)
        for packet in film.demux([film.streams[each] for each in copies]):
            if packet.size and packet.pts is not None:
                now_ms = 1000 * packet.pts * packet.time_base - origin_ms
                while waiting and waiting[0].start_ms <= now_ms:
                    output.mux(_packet(waiting.popleft(), track, codec, origin_ms))
                packet.stream = copies[packet.stream_index]
                output.mux(packet)
        output.mux([_packet(each, track, codec, origin_ms) for each in waiting])


def check(source: audio.Source, scratch: IO[bytes], ending: str) -> None:
    """Raise what `write` would if this kind of file cannot hold the film."""
    with audio.opened(source) as (film, _), av.open(scratch, "w", KINDS[ending][0]) as output:
        _copies(film, output, ending)
