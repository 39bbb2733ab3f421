"""400 volunteers each send a real take or a vote every 10 s, to a site on the same cores.

python -m benchmarks.crowd embedded|scaled [SECONDS] [MODEL]
"""

import random
import sys
import tempfile
import time
from collections import Counter, defaultdict
from concurrent.futures import ThreadPoolExecutor
from itertools import chain
from pathlib import Path

import numpy as np

from benchmarks.voting import FILL
from tests import sounds
from tests.crowd import Person, enlist
from tests.data import DATA
from tests.live import Site
from tests.stack import Stack

PEOPLE, EVERY, TAKE_SECONDS = 400, 10, 5
# People arrive over the first 30 s.
ARRIVAL_TURNS = 3


def takes(count: int) -> list[bytes]:
    """Different stretches of real speech, as Opus in WebM, which is what Chromium sends."""
    files = sorted((DATA / "qxp-radio/clips").iterdir())
    speech, length = np.concatenate([sounds.decoded(each) for each in files]), TAKE_SECONDS * 16_000
    starts = random.Random(1).sample(range(len(speech) - length), count)
    return [sounds.encoded(speech[start : start + length], "webm") for start in starts]


def main(mode: str, seconds: str = "120", model: str = "./none") -> None:
    turns = int(seconds) // EVERY
    audio, times, statuses = takes(turns * PEOPLE // 2), defaultdict(list), Counter[int]()

    def timed(name: str, person: Person, *call: object) -> list[dict[str, int]]:
        started = time.perf_counter()
        status, answer = person.once(*call)
        times[name].append(1000 * (time.perf_counter() - started))
        statuses[status] += 1
        return answer

    def take_part(number: int, person: Person) -> None:
        """As the pages do, it fetches a batch when it has none."""
        chance, held = random.Random(number), []
        for turn in range(number // 2 % ARRIVAL_TURNS, turns):
            time.sleep(max(start + EVERY * (turn + chance.random()) - time.monotonic(), 0))
            if number % 2:
                asked = "POST", "/api/listening/next/", {"count": 30}
                held = held or timed("Next clips", person, *asked)
                vote = {"yes": chance.random() < 0.9}
                timed("Vote", person, "POST", f"/api/segments/{held.pop()['id']}/vote/", vote)
            else:
                wanted = f"/api/prompts/next/?speaker={person.speaker}&kind=sentence&count=30"
                held = held or timed("Next prompts", person, "GET", wanted)
                timed("Take", person, *person.take(held.pop()["id"], audio.pop()))

    with tempfile.TemporaryDirectory() as folder:
        site = (Stack if mode == "scaled" else Site)(Path(folder))
        site.env["RIMAY_ASR_MODEL"] = model
        try:
            site.start("asr") if mode == "scaled" else site.start()
            site.run("shell", "--no-imports", "-c", f"exec({FILL!r}, {{}})")
            _, people = enlist(site, [1, 2] * (PEOPLE // 2))
            if mode == "scaled":
                site.rows("ANALYZE")  # As autovacuum does within a minute.
            start = time.monotonic() + 2
            with ThreadPoolExecutor(PEOPLE) as pool:
                list(pool.map(take_part, range(PEOPLE), people))
            print("Statuses:", dict(statuses), "Jobs left:", site.status()["jobs"])
        finally:
            site.stop()
    for name, each in {**times, "All": [*chain(*times.values())]}.items():
        median, high, most = np.percentile(each, [50, 95, 100])
        print(
            f"{name:14}{len(each):6} calls, median {median:.0f}, 95% {high:.0f}, most {most:.0f} ms"
        )


if __name__ == "__main__":
    main(*sys.argv[1:])
