"""Decoding and encoding, streamed so that an hour of audio takes no more memory than a minute."""

import io
import wave
from collections.abc import Generator, Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import chain
from pathlib import Path
from typing import IO, cast

import av
import numpy as np
from av.audio.frame import AudioFrame
from av.audio.stream import AudioStream
from av.container import InputContainer
from numpy.typing import NDArray

from speech.errors import InputError

Samples = NDArray[np.float32]
Source = Path | IO[bytes]
# Starts and ends, in milliseconds.
Spans = Sequence[tuple[int, int]]

RATE = 16_000
MP3_RATE = 32_000
MP3_BITS_PER_SECOND = 48_000

# FFmpeg's name for each container that is read, and the file ending that it usually has. Only
# these may be opened: others, such as playlists, can make FFmpeg fetch further files or URLs.
CONTAINERS = {
    "matroska": "webm",
    "ogg": "ogg",
    "mov": "m4a",
    "mp3": "mp3",
    "wav": "wav",
    "flac": "flac",
    "amr": "amr",
    "aac": "aac",
}
ENDINGS = {f".{ending}" for ending in CONTAINERS.values()} | {".opus", ".oga", ".mp4", ".3gp"}

_STATE_THEIR_LENGTH = {"flac", "mov"}
_RATES, _MOST_CHANNELS = range(4000, 192_001), 8
# Stereo at 96 kHz. Audio with twice as many counts as twice as long.
_SAMPLES_A_SECOND = 192_000
# FFmpeg decodes a cover picture to learn its size.
_MOST_PIXELS = 10_000_000
_BLOCK = 32_768
# An MP3 frame borrows bits from the frames before it, so decoding must start a little early.
_RUN_UP_MS = 250
# An Opus decoder gives its samples a little late.
_RUN_OUT_MS = 20


def _broken(why: str) -> InputError:
    return InputError(f"the audio cannot be read: {why}", "broken")


@contextmanager
def opened(source: Source) -> Iterator[tuple[InputContainer, AudioStream]]:
    if not isinstance(source, Path):
        source.seek(0)
    options = {"format_whitelist": ",".join(CONTAINERS), "max_pixels": str(_MOST_PIXELS)}
    options["protocol_whitelist"] = "file" if isinstance(source, Path) else "none"
    try:
        with av.open(source, "r", options=options) as container:
            if not container.streams.audio:
                raise _broken("the file has no sound track")
            yield container, container.streams.audio[0]
    except (av.FFmpegError, ValueError) as error:
        if isinstance(error, FileNotFoundError | PermissionError):
            raise
        raise _broken("it is damaged, or not in a known format") from error


def _container_name(container: InputContainer) -> str:
    return container.format.name.partition(",")[0]


def usual_ending(source: Source) -> str:
    """Return the file ending that suits the content, whatever the file is called."""
    with opened(source) as (container, _):
        return CONTAINERS[_container_name(container)]


def is_plain_mp3(source: Source) -> bool:
    """Tell whether a file is a mono MP3 at our rate with no tags, as Common Voice's are."""
    with opened(source) as (container, stream):
        sound = stream.cctx
        shape = (_container_name(container), len(container.streams), sound.rate, sound.channels)
        return shape == ("mp3", 1, MP3_RATE, 1) and container.metadata.keys() <= {"encoder"}


def length_within(source: Source, ms: int) -> int | None:
    """Return the length, unless it is past `ms`. Its packets tell far faster than decoding."""
    with opened(source) as (container, stream):
        density = max((stream.cctx.rate or 0) * stream.cctx.channels / _SAMPLES_A_SECOND, 1)
        tick, so_far = 1000 * float(stream.time_base or 1), 0.0
        for packet in container.demux(stream):
            if (so_far := so_far + (packet.duration or 0) * tick) > ms / density:
                return None
        return round(so_far)


def mono(frames: Iterator[AudioFrame], rate: int) -> Iterator[Samples]:
    # By default it starts a thread for each core, and they stay until a garbage collection.
    resampler = av.AudioResampler("fltp", "mono", rate, _BLOCK, {"rematrix_maxval": "1"}, threads=1)
    for frame in chain(frames, [None]):
        # At one sample a second, a single frame would fill the memory.
        if frame and not (frame.rate in _RATES and frame.layout.nb_channels <= _MOST_CHANNELS):
            raise _broken("its sample rate or its number of channels is not a recorder's")
        for block in resampler.resample(frame):
            yield np.nan_to_num(block.to_ndarray()[0].astype(np.float32), posinf=1, neginf=-1)


def decode(source: Source, rate: int = RATE) -> Generator[Samples]:
    """Yield the audio as blocks of mono samples. Headers are not trusted for its length."""
    with opened(source) as (container, stream):
        decoded = 0
        for block in mono(container.decode(stream), rate):
            decoded += len(block)
            yield block
        if _container_name(container) in _STATE_THEIR_LENGTH:
            stated = float((stream.duration or 0) * (stream.time_base or 0))
            if decoded / rate < 0.9 * stated - 0.5:
                raise _broken("the file is cut short")


def _silenced(source: Source, rate: int, spans: Spans) -> Iterator[Samples]:
    at = 0
    for block in decode(source, rate):
        for span in spans:
            start, end = (max(ms * rate // 1000 - at, 0) for ms in span)
            block[start:end] = 0
        at += len(block)
        yield block


def decode_into_mp3(source: Source, target: IO[bytes], silent: Spans = ()) -> Generator[Samples]:
    """Write mono MP3, with none of the source's tags: they can hold a name.

    On the way, yield every other sample: not fit to hear, but enough to measure.
    """
    with av.open(target, "w", "mp3", options={"id3v2_version": "0"}) as container:
        stream = container.add_stream("libmp3lame", MP3_RATE, layout="mono")
        stream.cctx.bit_rate = MP3_BITS_PER_SECOND
        for block in _silenced(source, MP3_RATE, silent):
            frame = AudioFrame.from_ndarray(block[None], format="fltp", layout="mono")
            frame.rate = MP3_RATE
            container.mux(stream.encode(frame))
            yield block[:: MP3_RATE // RATE]
        container.mux(stream.encode(None))


def write_mp3(source: Source, target: IO[bytes], silent: Spans = ()) -> None:
    for _ in decode_into_mp3(source, target, silent):
        pass


def _write_samples(blocks: Iterable[Samples], rate: int, target: IO[bytes]) -> None:
    with wave.open(target, "wb") as wav:
        wav.setparams((1, 2, rate, 0, "NONE", ""))
        for block in blocks:
            wav.writeframes((block.clip(-1, 1) * 32_767).astype("<i2").tobytes())


def write_wav(source: Source, target: IO[bytes], silent: Spans = ()) -> None:
    _write_samples(_silenced(source, RATE, silent), RATE, target)


def excerpts(source: Source, spans: Spans) -> Iterator[IO[bytes]]:
    """Yield a WAV of each span, in one pass. They may overlap, but must start in order."""
    blocks, held, held_from = decode(source, MP3_RATE), np.empty(0, np.float32), 0
    for span in spans:
        start, end = (ms * MP3_RATE // 1000 for ms in span)
        while held_from + len(held) < end and (block := next(blocks, None)) is not None:
            passed = min(start - held_from, len(held))
            held, held_from = np.concatenate([held[passed:], block]), held_from + passed
        _write_samples([held[start - held_from : end - held_from]], MP3_RATE, wav := io.BytesIO())
        yield wav


def _packets(source: Source, start_ms: int, end_ms: int) -> Iterator[tuple[av.Packet, float]]:
    """Yield the packets that cover a span, each with the second at which it starts."""
    with opened(source) as (container, stream):
        tick, origin = float(stream.time_base or 1), stream.start_time or 0
        if start_ms > 0:
            container.seek(origin + int(start_ms / 1000 / tick), stream=stream)
        for packet in container.demux(stream):
            if packet.pts is None or (second := (packet.pts - origin) * tick) >= end_ms / 1000:
                return
            yield packet, second


def mp3_excerpt(source: Source, start_ms: int, end_ms: int) -> bytes:
    """Return a span of an MP3 as an MP3 of its own, to the nearest frame, with no re-encoding."""
    excerpt = io.BytesIO()
    with av.open(excerpt, "w", "mp3", options={"id3v2_version": "0"}) as container:
        stream = None
        for packet, _ in _packets(source, start_ms - _RUN_UP_MS // 2, end_ms):
            stream = stream or container.add_stream_from_template(cast(AudioStream, packet.stream))
            packet.stream = stream
            container.mux(packet)
    return excerpt.getvalue()


def decode_span(source: Source, start_ms: int, end_ms: int) -> Generator[Samples]:
    """Yield the samples of a span, without decoding what comes before it."""
    first: list[float] = []

    def frames() -> Iterator[AudioFrame]:
        for packet, second in _packets(source, start_ms - _RUN_UP_MS, end_ms + _RUN_OUT_MS):
            if not first:
                first.append(max(second, 0))
            yield from packet.decode()

    samples = np.concatenate([np.empty(0, np.float32), *mono(frames(), RATE)])
    skip = round((start_ms / 1000 - first[0]) * RATE) if first else 0
    yield samples[skip : skip + (end_ms - start_ms) * RATE // 1000]
