"""Time a release beside `tar czf` of the same files: `python -m benchmarks.releases CLIPS [SHARE]`.

SHARE shortens every clip to that part of its length, for sites that would not fit on the disk.
"""

import multiprocessing
import resource
import shutil
import subprocess
import sys
import time
from pathlib import Path

from benchmarks import simulation  # isort: skip

from django.conf import settings

from community.site import site_language
from releases.building import build_release
from releases.formats import common_voice
from releases.manifest import SUBSETS, Manifest
from releases.models import ReleaseFile


def main(clips: int, share: float) -> None:
    # In a process of its own, so that it does not count towards the release's memory.
    filling = multiprocessing.get_context("fork").Process(
        target=simulation.fill, args=(clips, share)
    )
    filling.start()
    filling.join()

    started = time.perf_counter()
    release, _ = build_release(site_language())
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024 / 1e6
    print(f"whole release   {time.perf_counter() - started:7.1f} s, peak {peak:.0f} MB", flush=True)

    (folder := settings.RIMAY_DATA / "benchmark").mkdir()
    manifest = Manifest(Path(release.files.get(content=ReleaseFile.Content.MANIFEST).file.path))
    started = time.perf_counter()
    archives = [common_voice.write(kind, manifest, release.edition, "", folder) for kind in SUBSETS]
    ours, size = time.perf_counter() - started, sum(each.stat().st_size for each in archives)
    print(f"its archives    {ours:7.1f} s, {size / 1e6:.0f} MB", flush=True)

    (unpacked := folder / "unpacked").mkdir()
    for archive in archives:
        subprocess.run(["tar", "xzf", archive, "-C", unpacked], check=True)
    started = time.perf_counter()
    subprocess.run(
        ["tar", "czf", plain := folder / "plain.tar.gz", "-C", unpacked, "."], check=True
    )
    theirs = time.perf_counter() - started
    print(f"tar czf         {theirs:7.1f} s, {plain.stat().st_size / 1e6:.0f} MB")
    print(f"archives / tar  {ours / theirs:7.2f}")
    shutil.rmtree(folder)


if __name__ == "__main__":
    main(int(sys.argv[1]), float(sys.argv[2]) if sys.argv[2:] else 1)
