import io
import socket
import struct
import subprocess
import sys

import av
import numpy as np
import pytest

from tests import sounds

# The operating system ends this at 1.5 GB, of which the libraries map most, or after 20 s of work.
CAPPED = """
import resource, sys
resource.setrlimit(resource.RLIMIT_AS, (1536 * 2**20,) * 2)
resource.setrlimit(resource.RLIMIT_CPU, (20, 20))
from speech import errors, takes
for name in sys.argv[1:]:
    try:
        takes.measure(open(name, "rb"), 3_600_000)
        print("taken")
    except errors.InputError as error:
        print(error.code)
"""


def repeated(container_name, codec, rate, layout, seconds, frame_size):
    """Return one packet of silence, over and over."""
    with av.open(file := io.BytesIO(), "w", container_name) as container:
        stream = container.add_stream(codec, rate, {"frame_size": str(frame_size)}, layout=layout)
        silence = np.zeros((1, frame_size * stream.cctx.channels), np.int16)
        frame = av.AudioFrame.from_ndarray(silence, format="s16", layout=layout)
        frame.rate = rate
        content = bytes((stream.encode(frame) + stream.encode(None))[0])
        for number in range(seconds * rate // frame_size):
            packet = av.Packet(content)
            packet.stream, packet.time_base = stream, stream.codec_context.time_base
            packet.pts = packet.dts = number * frame_size
            packet.duration = frame_size
            container.mux(packet)
    return file.getvalue()


@pytest.fixture
def listener():
    with socket.create_server(("127.0.0.1", 0)) as own:
        own.setblocking(False)
        yield own


def test_hostile_audio_is_refused_under_a_cap_on_memory_and_time(tmp_path, listener):
    voice = sounds.talk()
    wav, private = sounds.encoded(voice), tmp_path / "private.mp3"
    private.write_bytes(sounds.encoded(voice, "mp3"))
    playlist = "#EXTM3U\n#EXT-X-TARGETDURATION:9\n#EXTINF:9,\n{}\n#EXT-X-ENDLIST\n"
    url = f"http://127.0.0.1:{listener.getsockname()[1]}/a.mp3"
    files = {
        "cut.m4a": (sounds.encoded(voice, "m4a")[:9000], "broken"),
        "cut.flac": (sounds.encoded(voice, "flac")[:60_000], "broken"),
        "header.wav": (wav[:30], "broken"),
        "page.mp3": (b"<html>" * 9000, "broken"),
        "mislabelled.mp3": (wav, "taken"),
        "one-hertz.wav": (wav[:24] + struct.pack("<II", 1, 2) + wav[32:], "too_long"),
        "slow.wav": (wav[:24] + struct.pack("<II", 50, 100) + wav[32:], "broken"),
        "a-day.webm": (repeated("matroska", "flac", 8000, "mono", 86_400, 65_535), "too_long"),
        "dense.webm": (repeated("matroska", "flac", 192_000, "7.1", 3500, 65_535), "too_long"),
        "file.m3u8": (playlist.format(private).encode(), "broken"),
        "url.m3u8": (playlist.format(url).encode(), "broken"),
        "concat.wav": (b"ffconcat version 1.0\nfile private.mp3\n", "broken"),
    }
    for name, (content, _) in files.items():
        assert len(content) < 1_000_000, name
        (tmp_path / name).write_bytes(content)
    command = [sys.executable, "-c", CAPPED, *files]
    said = subprocess.check_output(command, cwd=tmp_path, env={"OMP_NUM_THREADS": "1"}, text=True)
    assert dict(zip(files, said.split(), strict=True)) == {n: e[1] for n, e in files.items()}
    with pytest.raises(BlockingIOError):
        listener.accept()
