"""Time `rimay import_corpus` beside one ffmpeg process a clip: `-m benchmarks.importing N`.

ffmpeg gets every core, and only decodes a clip that is already a release's MP3, as the import does.
"""

import io
import os
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from speech import audio
from tests import sounds
from tests.data import DATA
from tests.live import Site


def common_voice_like(folder: Path, clips: int) -> Path:
    """Different stretches of real speech, 4.9 s each, as Common Voice encodes them."""
    speech = [sounds.decoded(file) for file in sorted((DATA / "que-radio/clips").iterdir())]
    speech, length = [each for each in speech if len(each) > 100_000], 78_400
    (folder / "clips").mkdir(parents=True)
    rows = ["client_id\tpath\tsentence\tup_votes\tdown_votes\n"]
    for number in range(clips):
        start = number // len(speech) * 100
        wav = sounds.encoded(speech[number % len(speech)][start : start + length])
        with (folder / "clips" / f"{number}.mp3").open("wb") as mp3:
            audio.write_mp3(io.BytesIO(wav), mp3)
        rows.append(f"{number % 81:0128x}\t{number}.mp3\tRimay {number % 2067}\t2\t0\n")
    (folder / "validated.tsv").write_text("".join(rows))
    return folder


def compare(name: str, corpus: Path, scratch: Path, ffmpeg_output: list[str]) -> None:
    (scratch / name).mkdir()
    site = Site(scratch / name)
    site.status()
    started = time.perf_counter()
    site.run("import_corpus", corpus)
    ours = time.perf_counter() - started

    def ffmpeg(file: Path) -> None:
        command = ["ffmpeg", "-v", "error", "-nostdin", "-i", file, *ffmpeg_output, "-"]
        subprocess.run(command, check=True, stdout=subprocess.DEVNULL)

    files, started = list((corpus / "clips").iterdir()), time.perf_counter()
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        list(pool.map(ffmpeg, files))
    theirs = time.perf_counter() - started
    print(f"{name}: {len(files)} clips, import {ours:.1f} s, ffmpeg {theirs:.1f} s")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        compare("MP3", common_voice_like(scratch / "cv", int(sys.argv[1])), scratch, ["-f", "null"])
        encode = ["-ac", "1", "-ar", "32000", "-b:a", "48k", "-f", "mp3"]
        compare("Opus", DATA / "que-radio", scratch, encode)
