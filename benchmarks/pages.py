"""Time each page and API call, in process: `python -m benchmarks.pages RECORDINGS`."""

import statistics
import sys
import time
from collections.abc import Callable
from typing import Any
from uuid import uuid4

from benchmarks import simulation  # isort: skip

from django.core.files.uploadedfile import SimpleUploadedFile
from rest_framework.test import APIClient

from asr_worker import work
from community.site import site_language
from recordings.models import Prompt, Segment
from releases.building import build_release
from tests import factories, sounds
from tests.data import radio

REPEATS = 7


def report(name: str, call: Callable[[], Any]) -> None:
    times = []
    for _ in range(REPEATS):
        started = time.perf_counter()
        response = call()
        times.append(time.perf_counter() - started)
        if getattr(response, "status_code", 0) >= 300:
            sys.exit(f"{name}: {response.status_code}")
    print(f"{name:34}{1000 * statistics.median(times):8.1f} ms, at worst {1000 * max(times):.0f}")


def main(recordings: int) -> None:
    simulation.fill(recordings, share=0.02)
    build_release(site_language())
    person, client = factories.coordinator(), APIClient(SERVER_NAME="localhost")
    client.force_login(person.account)
    speaker, prompt = factories.speaker(person).uuid, Prompt.objects.earliest("pk")
    speech = sounds.decoded(radio("I_conductor_009"))[:80_000]
    takes = [sounds.encoded(speech * (1 - n / 50), "webm") for n in range(REPEATS)]
    waiting = list(Segment.objects.filter(verdict="open", text_state="read")[:REPEATS])

    def upload() -> Any:
        audio = SimpleUploadedFile("take", takes.pop())
        form = {"speaker": speaker, "prompt": prompt.pk, "audio": audio}
        return client.put(f"/api/recordings/{uuid4()}/", form)

    for page in ("", "read/", "me/", "downloads/", "manage/", "manage/prompts/", "manage/people/"):
        report(f"/{page}", lambda page=page: client.get(f"/{page}"))
    rule = {"scope": "anywhere", "written": "k", "becomes": "c"}
    report("spelling variants", lambda: client.get("/manage/spelling/"))
    report("preview of a spelling rule", lambda: client.get("/manage/spelling/", rule))
    query = {"speaker": speaker, "kind": "sentence"}
    report("next prompts", lambda: client.get("/api/prompts/next/", query))
    report("upload 5 s of WebM", upload)
    report("next clips", lambda: client.post("/api/listening/next/"))
    vote = {"data": {"yes": True}, "format": "json"}
    report("vote", lambda: client.post(f"/api/segments/{waiting.pop().pk}/vote/", **vote))
    report("next text", lambda: client.post("/api/writing/next/"))
    task = client.post("/api/writing/next/").json()
    part, answer = f"/api/segments/{task['segment']['id']}", task["segment"]["recording"]
    typed = {"text": f"{task['text']} ari", "seen": task["seen"] and task["seen"]["id"]}
    report("save, with corrections", lambda: client.post(f"{part}/unsent/", typed, format="json"))
    report("completions", lambda: client.get("/api/words/", {"start": "ch"}))
    for page in ("manage/listeners/", "write/answers/", f"write/answers/{answer}/"):
        report(f"/{page}"[:30], lambda page=page: client.get(f"/{page}"))
    report("the worker's search for work", lambda: work.most_urgent(work.current_model(), 1))


if __name__ == "__main__":
    main(int(sys.argv[1]))
