"""Silver transcripts on a CPU, beside the usual ways: `-m benchmarks.drafting [QUECHUA_MODEL]`.

Every time is that of a whole process, from its start. Without a model, one is trained first.
"""

import json
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from uuid import uuid4

import numpy as np
import psutil
from playwright.sync_api import sync_playwright

from benchmarks.alternatives import WAYS
from speech import audio, processes
from tests import sounds
from tests.browser import steps
from tests.browser.conftest import Phones
from tests.data import DATA, MODEL
from tests.live import Site, eventually

RADIO = DATA / "qxp-radio"
BASELINE = next(iter(WAYS))
DRAFTS = "SELECT count(*) FROM validation_transcript WHERE kind = 'silver'"


@dataclass
class Cost:
    seconds: float = 0
    mebibytes: float = 0


@contextmanager
def measured() -> Iterator[Cost]:
    """Time a block, and find the highest peak of memory among the processes that it starts."""
    cost, started, ended = Cost(), time.perf_counter(), threading.Event()

    def watch() -> None:
        while not ended.wait(0.5):
            for child in psutil.Process().children(recursive=True):
                with suppress(OSError, IndexError):
                    status = Path(f"/proc/{child.pid}/status").read_text()
                    peak = int(status.partition("VmHWM:")[2].split()[0]) / 1024
                    cost.mebibytes = max(cost.mebibytes, peak)

    threading.Thread(target=watch, daemon=True).start()
    yield cost
    cost.seconds = time.perf_counter() - started
    ended.set()


def answers(folder: Path, noise_seconds: float) -> tuple[Path, float]:
    """Write the radio clips as untranscribed answers, with room noise at each end."""
    (folder / "clips").mkdir(parents=True)
    rows, seconds, random = ["client_id\tpath\tsentence\n"], 0.0, np.random.default_rng(0)
    for file in sorted((RADIO / "clips").iterdir()):
        before, after = (sounds.room(noise_seconds, random) for _ in range(2))
        samples = np.concatenate([before, sounds.decoded(file), after])
        (folder / "clips" / file.name).write_bytes(sounds.encoded(samples, "flac"))
        rows.append(f"radio\t{file.name}\t\n")
        seconds += len(samples) / audio.RATE
    (folder / "clips.tsv").write_text("".join(rows))
    return folder, seconds


def site_in(scratch: Path, model: Path) -> Site:
    site = Site(Path(tempfile.mkdtemp(dir=scratch)))
    site.env |= {"RIMAY_ASR_MODEL": str(model), "RIMAY_MODEL_CACHE": str(scratch / "cache")}
    return site


def alternative(way: str, model: Path, scratch: Path, *corpus: Path) -> Cost:
    command = [sys.executable, "-m", "benchmarks.alternatives", way, model, scratch, *corpus]
    with measured() as cost:
        subprocess.run(command, check=True, capture_output=True)
    return cost


def command(model: Path, scratch: Path, corpus: Path) -> tuple[Cost, str]:
    with measured() as cost:
        output = ("--output", scratch / "heard.tsv")
        done = site_in(scratch, model).run("transcribe", corpus, *output, "--verbosity", 2)
    return cost, done.stderr.strip().removeprefix("Ran on ")


def worker(model: Path, scratch: Path, corpus: Path) -> tuple[Cost, str]:
    """From the moment that the site answers, with its workers still starting, to the last draft."""
    site = site_in(scratch, model)
    site.run("import_corpus", corpus, "--kind", "question")
    wanted = [(site.status()["queues"]["drafting"],)]
    try:
        site.start()
        with measured() as cost:
            eventually(lambda: site.rows(DRAFTS) == wanted, 3600)
        return cost, "; ".join(site.status()["drafting"]["routes"])
    finally:
        site.stop()


def speeds(model: Path, scratch: Path, corpus: Path, seconds: float, is_first: bool) -> None:
    baseline = alternative(BASELINE, model, scratch, corpus)

    def show(name: str, cost: Cost, route: str = "") -> None:
        print(
            f"  {name:28} {cost.seconds:6.1f} s {seconds / cost.seconds:5.1f} s a second",
            f"{baseline.seconds / cost.seconds:5.2f} times {cost.mebibytes:5.0f} MiB  {route}",
            flush=True,
        )

    show(BASELINE, baseline)
    for way in list(WAYS)[1:]:
        alternative(way, model, scratch)
        show(way, alternative(way, model, scratch, corpus))
    if is_first:
        show("transcribe, export and check", *command(model, scratch, corpus))
    show("rimay transcribe", *command(model, scratch, corpus))
    show("the worker", *worker(model, scratch, corpus))


def waits_for_a_draft(model: Path, scratch: Path) -> list[float]:
    site = site_in(scratch, model)
    site.run("import_prompts", DATA / "qxp-prompts/questions.txt", "--kind", "question")
    site.run("import_prompts", DATA / "qxp-prompts/sentences.txt")
    speech = np.concatenate([sounds.decoded(file) for file in sorted((RADIO / "clips").iterdir())])
    waits = []
    with sync_playwright() as playwright:
        try:
            page = steps.ready_to_record(Phones(playwright, scratch), site.start(), "rimaq")
            site.wait_for_model()
            ((speaker,),) = site.rows("SELECT uuid FROM community_speaker")
            token = next(c["value"] for c in page.context.cookies() if c["name"] == "csrftoken")
            for number, take in enumerate(speech[: 5 * 17 * audio.RATE].reshape(5, -1), 1):
                time.sleep(5.4)  # Idle, and at another point in the scheduler's round each time.
                webm = {"name": "a", "mimeType": "audio/webm"}
                webm["buffer"], started = sounds.encoded(take, "webm"), time.perf_counter()
                stored = page.request.put(
                    f"/api/recordings/{uuid4()}/",
                    multipart={"speaker": speaker, "prompt": number, "audio": webm},
                    headers={"X-CSRFToken": token},
                )
                if not stored.ok:
                    sys.exit(stored.text())
                eventually(lambda wanted=number: site.rows(DRAFTS) == [(wanted,)])
                waits.append(time.perf_counter() - started)
        finally:
            site.stop()
    return waits


def accuracy(model: Path, scratch: Path, corpus: Path) -> None:
    def cer() -> float:
        tables = RADIO / "clips.tsv", scratch / "heard.tsv"
        return json.loads(site_in(scratch, model).run("score", *tables, "--json").stdout)["cer"]

    alternative(BASELINE, model, scratch, corpus)
    baseline, (_, route) = cer(), command(model, scratch, corpus)
    print(f"  CER with Quechua weights: {baseline:.2f} by {BASELINE}, {cer():.2f} by {route}")


def _write_model(folder: Path) -> Path:
    from benchmarks import xlsr

    return xlsr.write(folder)


def main(scratch: Path, quechua: Path | None) -> None:
    with processes.pool(1) as process:
        model = process.submit(_write_model, scratch / "xlsr").result()
    if quechua is None:
        recipe = ("--base", MODEL, "--output", quechua := scratch / "quechua", "--minutes", 10)
        site_in(scratch, model).run("train", DATA / "que-radio", *recipe)
    for noise in (0, 1):
        corpus, seconds = answers(scratch / f"noise-{noise}", noise)
        print(f"qxp-radio with {noise} s of room noise at each end, {seconds:.0f} s", flush=True)
        speeds(model, scratch, corpus, seconds, is_first=not noise)
        accuracy(quechua, scratch, corpus)
    waits = ", ".join(f"{each:.1f}" for each in waits_for_a_draft(model, scratch))
    print(f"From the upload of a 17 s answer to its draft: {waits} s")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(Path(folder), Path(sys.argv[1]).resolve() if sys.argv[1:] else None)
