"""MP3 files to text on a CUDA GPU, beside transformers' pipeline: `-m benchmarks.gpu [CLIPS]`.

CLIPS is a folder of audio, qxp-radio's unless given. Models are loaded and warm before any timing.
It needs no Django.
"""

import sys
import tempfile
import time
from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from statistics import median

import numpy as np

from asr_worker.engine.loading import load_recogniser
from asr_worker.engine.words import sentence
from speech import audio, processes

RADIO = Path(__file__).resolve().parents[2] / "shared/data/qxp-radio/clips"
COPIES = 20
BATCH_SIZES = (8, 16, 32, 64, 128)


def decoded(file: Path) -> audio.Samples:
    return np.concatenate(list(audio.decode(file)))


def as_mp3(clips: Path, folder: Path) -> list[Path]:
    for file in clips.iterdir():
        with (folder / f"{file.stem}.mp3").open("wb") as mp3:
            audio.write_mp3(file, mp3)
    return sorted(folder.glob("*.mp3"))


def timed(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def pipelines(model: Path, files: list[Path]) -> dict[str, float]:
    """Time the pipeline as it is commonly used, and with all the help that its caller can give."""
    import torch
    from transformers import pipeline

    recognise = pipeline("automatic-speech-recognition", str(model), device=0, dtype=torch.float16)

    def run(sounds: Iterable[audio.Samples], size: int) -> list[str]:
        return [each["text"] for each in recognise((each for each in sounds), batch_size=size)]

    by_length, best = sorted(files, key=lambda file: file.stat().st_size), {}
    with processes.pool(max(processes.cores() - 2, 1)) as pool:
        feeds = {
            "pipeline fp16": lambda: map(decoded, files),
            "the same, sorted by length and decoded in parallel": lambda: pool.map(
                decoded, by_length, chunksize=4
            ),
        }
        for name, feed in feeds.items():
            run(feed(), BATCH_SIZES[2])
            times = {size: timed(lambda f=feed, n=size: run(f(), n)) for size in BATCH_SIZES}
            size = min(times, key=times.get)
            again = timed(lambda f=feed, n=size: run(f(), n))
            best[f"{name}, best at {size} a batch"] = min(times[size], again)
    return best


def main(clips: Path, scratch: Path) -> None:
    import torch

    from benchmarks import xlsr

    model, distinct = xlsr.write(scratch / "xlsr"), as_mp3(clips, scratch)
    files = distinct * COPIES
    seconds = COPIES * sum(len(decoded(file)) for file in distinct) / audio.RATE
    recogniser = load_recogniser(str(model), scratch / "cache")

    def ours(files: list[Path]) -> list[str]:
        sounds = ((file, partial(audio.decode, file)) for file in files)
        return [sentence(words) for _, words in recogniser.transcribe(sounds)]

    ours(distinct)
    alone = [text for file in distinct for text in ours([file])]
    differing = sum(a != b for a, b in zip(ours(files), alone * COPIES, strict=True))
    own = median(timed(partial(ours, files)) for _ in range(3))
    memory = torch.cuda.max_memory_allocated() / 2**30
    print(f"{len(files)} files, {seconds:.0f} s of audio, {processes.cores()} cores")
    print(f"Rimay, {recogniser.route.name}: {own:.2f} s, {seconds / own:.0f} s a second")
    print(f"  {memory:.1f} GiB; {differing} texts differ from the clip's text when it runs alone")
    for name, theirs in pipelines(model, files).items():
        print(f"{name}: {theirs:.2f} s, {seconds / theirs:.0f} s a second")
        print(f"  Rimay is {theirs / own:.2f} times as fast")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Path(sys.argv[1]) if sys.argv[1:] else RADIO, Path(folder))
