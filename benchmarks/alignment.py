"""Align a corpus's clips, joined into one file: `-m benchmarks.alignment MODEL [CORPUS] [HOURS]`.

A cut is right if it is within 250 ms of the join, or of the quiet that surrounds the join.
"""

import csv
import random
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from dataclasses import dataclass
from itertools import accumulate, cycle, pairwise
from pathlib import Path

import numpy as np

from speech import audio, pauses
from tests import sounds
from tests.data import DATA

MS, TOLERANCE_MS = audio.RATE // 1000, 250
_PEAK = (
    "import resource as r, subprocess, sys; subprocess.check_call(sys.argv[1:]);"
    "print(r.getrusage(r.RUSAGE_CHILDREN).ru_maxrss)"
)
Clip = tuple[str, audio.Samples]


@dataclass(frozen=True)
class Material:
    """For each line, where its start and its end may lie, or nothing if it was not read."""

    samples: audio.Samples
    lines: list[str]
    truth: list[tuple[range, range] | None]


def rows(table: Path) -> list[dict[str, str]]:
    with table.open(encoding="utf-8") as file:
        return list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))


def clips(table: Path) -> list[Clip]:
    return [
        (e["sentence"], sounds.decoded(table.parent / "clips" / e["path"])) for e in rows(table)
    ]


def _quiet_ends(samples: audio.Samples) -> tuple[int, int]:
    levels = pauses.levels(samples)
    loud = np.flatnonzero(levels > np.percentile(levels, 90) - 20)
    return loud[0] * pauses.FRAME_MS, len(samples) // MS - (loud[-1] + 1) * pauses.FRAME_MS


def joined(own: list[Clip], seed: int | None = None) -> Material:
    """With a seed, a tenth of the lines go unread, and a minute of Spanish stands before one."""
    unread, parts = set(), list(own)
    if seed is not None:
        chance = random.Random(seed)
        unread = {own[at][0] for at in chance.sample(range(len(own)), round(len(own) / 10))}
        spanish = np.concatenate([each for _, each in clips(DATA / "es-read/clips.tsv")])
        at = chance.choice([at for at, (text, _) in enumerate(own) if text in unread])
        parts.insert(at, ("", spanish[: 60 * audio.RATE]))
    heard = [samples for text, samples in parts if text not in unread]
    quiet = [(0, 0), *map(_quiet_ends, heard), (0, 0)]
    gaps = [
        range(at // MS - quiet[n][1] - TOLERANCE_MS, at // MS + quiet[n + 1][0] + TOLERANCE_MS + 1)
        for n, at in enumerate(accumulate(map(len, heard), initial=0))
    ]
    around = pairwise(gaps)
    truth = [(text, None if text in unread else next(around)) for text, _ in parts]
    lines = [(text, where) for text, where in truth if text]
    return Material(np.concatenate(heard), [e[0] for e in lines], [e[1] for e in lines])


def judged(material: Material, found: list[tuple[str, int, int]]) -> dict[str, tuple[int, int]]:
    """Return how many of each kind are right, and how many there are."""
    right = defaultdict(list)
    for truth, (status, start, end) in zip(material.truth, found, strict=True):
        if truth is None:
            right["unread lines missing"].append(status == "missing")
        else:
            right["cuts"] += [
                status != "missing" and e for e in (start in truth[0], end in truth[1])
            ]
        if status == "accepted":
            right["accepted, both cuts right"].append(bool(truth) and all(right["cuts"][-2:]))
            right["accepted, own clip"].append(bool(truth) and _overlap(truth, start, end) >= 0.8)
    return {name: (sum(each), len(each)) for name, each in right.items()}


def _overlap(truth: tuple[range, range], start: int, end: int) -> float:
    """Return the share of their union that a segment and its clip's sound have in common."""
    gaps = [(each.start + TOLERANCE_MS, each.stop - TOLERANCE_MS) for each in truth]
    first, last = int(np.clip(start, *gaps[0])), int(np.clip(end, *gaps[1]))
    return (min(end, last) - max(start, first)) / (max(end, last) - min(start, first))


def rimay(*arguments: object) -> tuple[float, int]:
    """Return the command's seconds and peak MiB."""
    started = time.perf_counter()
    # A child's peak begins at its parent's, so a small process stands between.
    command = [sys.executable, "-c", _PEAK, sys.executable, "-m", "rimay", *map(str, arguments)]
    peak = subprocess.check_output(command).split()[-1]
    return round(time.perf_counter() - started, 1), int(peak) // 1024


def main(model: str, corpus: str = str(DATA / "qxp-radio/clips.tsv"), hours: str = "") -> None:
    own = clips(Path(corpus))
    if hours:
        ends = accumulate(len(samples) / audio.RATE / 3600 for _, samples in cycle(own))
        own = [
            own[n % len(own)]
            for n in range(next(n for n, e in enumerate(ends) if e > float(hours)))
        ]
    for seed in [None] if hours else [None, 1, 2, 3]:
        material = joined(own, seed)
        with tempfile.TemporaryDirectory() as folder:
            sound, text, table = (Path(folder, name) for name in ("a.flac", "a.txt", "a.tsv"))
            sound.write_bytes(sounds.encoded(material.samples, "flac"))
            text.write_text("\n".join(material.lines), "utf-8")
            cost = rimay("align", sound, text, "--model", model, "--output", table)
            found = [
                (e["status"], *(round(1000 * float(e[end] or 0)) for end in ("start", "end")))
                for e in rows(table)
            ]
            print(f"Seed {seed}: {judged(material, found)}; seconds and MiB: {cost}")
            if hours:
                other = rimay("transcribe", sound, "--model", model, "--output", f"{table}.tsv")
                print("Transcribing it, seconds and MiB:", other)


if __name__ == "__main__":
    main(*sys.argv[1:])
