"""Time every page, the API and commands: `python -m benchmarks.pages RECORDINGS [COMMAND...]`."""

import os
import statistics
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from typing import Any
from uuid import uuid4

from benchmarks import simulation  # isort: skip

from django.core.files.uploadedfile import SimpleUploadedFile
from rest_framework.test import APIClient

from asr_worker import work
from benchmarks.alignment import rimay
from community.access import Actor
from community.models import Account, Membership, Role
from community.site import prepare_site, site_language
from jobs.models import Pulse
from recordings.models import Prompt, Recording, Segment
from tests import factories, sounds
from tests.data import radio
from tests.routes import filled, make_things, routes

REPEATS = 5


def report(name: str, call: Callable[[], Any], only_if_it_opens: bool = False) -> None:
    times = []
    for _ in range(REPEATS):
        started = time.perf_counter()
        response = call()
        times.append(time.perf_counter() - started)
        if getattr(response, "status_code", 0) >= 300:
            if only_if_it_opens and response.status_code < 500:
                return
            sys.exit(f"{name}: {response.status_code}")
    print(f"{name:60}{1000 * statistics.median(times):8.1f} ms, at worst {1000 * max(times):.0f}")


def main(recordings: int) -> None:
    prepare_site()
    things = make_things()
    simulation.fill(recordings, share=0.02)
    # The owner of all the things, who is also the keenest of speakers.
    Membership.objects.filter(account=things["account"]).update(role=Role.COORDINATOR)
    person = Actor.of(Account.objects.get(pk=things["account"]), site_language())
    keenest = Recording.objects.filter(pk__gt=100, pk__lt=100 + min(recordings // 10, 2000))
    keenest.update(speaker=factories.speaker(person), taken_by=person.account)
    client = APIClient(SERVER_NAME="localhost")
    client.force_login(person.account)
    speaker, prompt = factories.speaker(person).uuid, Prompt.objects.earliest("pk")
    speech = sounds.decoded(radio("I_conductor_009"))[:80_000]
    takes = [sounds.encoded(speech * (1 - n / 50), "webm") for n in range(REPEATS)]
    waiting = list(Segment.objects.filter(verdict="open", text_state="read")[:REPEATS])

    def upload() -> Any:
        audio = SimpleUploadedFile("take", takes.pop())
        form = {"speaker": speaker, "prompt": prompt.pk, "audio": audio}
        return client.put(f"/api/recordings/{uuid4()}/", form)

    for route, *_ in routes():
        Pulse.note("sweep")  # As a worker would, for the page of health.
        if not route.startswith(("admin/", "accounts/")):
            opened = partial(client.get, filled(route, things))
            report(f"/{route}", opened, only_if_it_opens=True)
    rule = {"scope": "anywhere", "written": "k", "becomes": "c"}
    report("preview of a spelling rule", lambda: client.get("/manage/spelling/", rule))
    query = {"speaker": speaker, "kind": "sentence"}
    report("next prompts", lambda: client.get("/api/prompts/next/", query))
    report("upload 5 s of WebM", upload)
    report("next clips", lambda: client.post("/api/listening/next/"))
    vote = {"data": {"yes": True}, "format": "json"}
    report("vote", lambda: client.post(f"/api/segments/{waiting.pop().pk}/vote/", **vote))
    report("next text", lambda: client.post("/api/writing/next/"))
    task = client.post("/api/writing/next/").json()
    part = f"/api/segments/{task['segment']['id']}"
    typed = {"text": f"{task['text']} ari", "seen": task["seen"] and task["seen"]["id"]}
    report("save, with corrections", lambda: client.post(f"{part}/unsent/", typed, format="json"))
    report("completions", lambda: client.get("/api/words/", {"start": "ch"}))
    report("the worker's search for work", lambda: work.most_urgent(work.current_model(), 1))


def commands(names: list[str]) -> None:
    os.environ.pop("DJANGO_SETTINGS_MODULE")
    with tempfile.TemporaryDirectory() as folder:
        backup = f"{folder}/site.tar"
        for name in names:
            if name == "restore":
                os.environ["RIMAY_DATA"] = f"{folder}/restored"
            print(
                f"rimay {name}, seconds and MiB:",
                rimay(name, *[backup] * (name in ("backup", "restore"))),
            )


if __name__ == "__main__":
    main(int(sys.argv[1]))
    commands(sys.argv[2:])
