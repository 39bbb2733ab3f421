"""Synthetic audio: bursts of tone with pauses, which pass for a voice."""

import io
import itertools

import av
import numpy as np

from speech import audio
from speech.pauses import levels

FORMATS = {
    "webm": ("webm", "libopus"),
    "ogg": ("ogg", "libopus"),
    "m4a": ("mp4", "aac"),
    "mp3": ("mp3", "libmp3lame"),
    "wav": ("wav", "pcm_s16le"),
    "flac": ("flac", "flac"),
}
_seeds = itertools.count()


def voice(seconds=1.0, seed=None):
    random = np.random.default_rng(next(_seeds) if seed is None else seed)
    time = np.arange(int(seconds * audio.RATE)) / audio.RATE
    syllables = np.sin(2 * np.pi * 2 * time) ** 2
    tone = np.sin(2 * np.pi * random.uniform(150, 400) * time)
    return (0.3 * syllables * tone + room(seconds, random)).astype(np.float32)


def talk(seconds=10):
    """A voice that stops every so often, as a person's does."""
    return np.concatenate([part for _ in range(seconds) for part in (voice(0.5), room(0.5))])


def room(seconds=1.0, random=None):
    noise = (random or np.random.default_rng(0)).standard_normal(int(seconds * audio.RATE))
    return (0.002 * noise).astype(np.float32)


def encoded(samples, ending="wav", **tags):
    container_name, codec = FORMATS[ending]
    file = io.BytesIO()
    with av.open(file, "w", container_name) as container:
        container.metadata.update(tags)
        stream = container.add_stream(codec, audio.RATE, layout="mono")
        frame = av.AudioFrame.from_ndarray(samples[None], format="fltp", layout="mono")
        frame.rate = audio.RATE
        container.mux(stream.encode(frame))
        container.mux(stream.encode(None))
    return file.getvalue()


def decoded(source):
    return np.concatenate(
        list(audio.decode(io.BytesIO(source) if isinstance(source, bytes) else source))
    )


def likeness(part, whole):
    """The best correlation of `part`'s loudness curve with a stretch of `whole`'s, from -1 to 1."""
    short, long = sorted((10 ** (levels(each) / 20) for each in (part, whole)), key=len)
    windows = np.lib.stride_tricks.sliding_window_view(long, len(short))
    return max(np.corrcoef(short, window)[0, 1] for window in windows)
