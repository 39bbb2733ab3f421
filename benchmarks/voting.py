"""One client votes and gets its next clip, here and on Label Studio.

python -m benchmarks.voting [LABEL_STUDIO_VENV]
"""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from tests.crowd import Person, enlist
from tests.live import Site, eventually, free_ports

CLIPS, ROUNDS, SECONDS = 25_000, 5, 6
FILL = f"""
from uuid import uuid4
from tests import factories as make
from recordings.models import Prompt, Recording, Segment
from community.site import site_language
speakers = [make.speaker(make.actor()) for _ in range(150)]
from tests.data import DATA
from recordings.prompt_import import import_prompts
sentences = (DATA / "qxp-prompts/sentences.txt").read_bytes()
import_prompts(site_language(), sentences, "a.txt", "sentence")
prompts = list(Prompt.objects.all())
same = dict(language=prompts[0].language, kind="sentence", duration_ms=5000, voice_db=0, peak=0)
clips = Recording.objects.bulk_create(
    Recording(uuid=uuid4(), sha256=n, mp3="a.mp3", speaker=speakers[n % 150], **same,
              prompt=prompts[n % 2000], prompt_text=prompts[n % 2000].text)
    for n in range({CLIPS})
)
Segment.objects.bulk_create(
    Segment(recording=each, start_ms=0, end_ms=5000, text_state="read") for each in clips
)
"""
FORM = """<View><Text name="sentence" value="$sentence"/><Audio name="audio" value="$audio"/>
<Choices name="vote" toName="audio"><Choice value="yes"/><Choice value="no"/></Choices></View>"""
Step = Callable[[], None]


@contextmanager
def rimay(folder: Path) -> Iterator[dict[str, Step]]:
    site = Site(folder)
    try:
        _, (person,) = enlist(site.start(), [2])
        site.run("shell", "--no-imports", "-c", f"exec({FILL!r}, {{}})")
        held: list[dict[str, int]] = []

        def fetch(count: int) -> None:
            if not held:
                held.extend(person.once("POST", "/api/listening/next/", {"count": count})[1])

        def vote() -> None:
            path = f"/api/segments/{held.pop(0)['id']}/vote/"
            if (status := person.once("POST", path, {"yes": True})[0]) != 204:
                sys.exit(f"a vote got {status}")

        yield {
            "Rimay, a call for each": lambda: fetch(1) or vote(),
            "Rimay, 30 clips ahead, as its page does": lambda: fetch(30) or vote(),
        }
    finally:
        site.stop()


@contextmanager
def label_studio(folder: Path, venv: Path) -> Iterator[dict[str, Step]]:
    (port,), token = free_ports(1), "t" * 40
    source = next(venv.glob("lib/*/site-packages/label_studio"))
    environment = os.environ | {
        **{"SENTRY_DSN": "", "FRONTEND_SENTRY_DSN": "", "COLLECT_ANALYTICS": "false"},
        **{"LATEST_VERSION_CHECK": "false", "LABEL_STUDIO_BASE_DATA_DIR": str(folder / "studio")},
        **{"LABEL_STUDIO_ENABLE_LEGACY_API_TOKEN": "true", "PYTHONPATH": str(source)},
        **{"DJANGO_SETTINGS_MODULE": "core.settings.label_studio", "LOG_LEVEL": "ERROR"},
    }
    options = {"env": environment, "stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    owner = ["--username", "a@example.org", "--password", token, "--user-token", token]
    subprocess.run([venv / "bin/label-studio", "init", "-q", *owner], check=True, **options)
    command = [venv / "bin/gunicorn", "core.wsgi", "--bind", f"127.0.0.1:{port}"]
    with subprocess.Popen(command, **options) as server:
        try:
            client = Person(f"http://127.0.0.1:{port}", 0, "", "")
            client.headers = {"Authorization": f"Token {token}"}
            eventually(lambda: client.once("GET", "/health/")[0] == 200, 120)
            project = {"title": "votes", "label_config": FORM}
            base = f"/api/projects/{client.once('POST', '/api/projects/', project)[1]['id']}"
            for start in range(0, CLIPS, 5000):
                tasks = [{"sentence": f"Rimay {start + n}.", "audio": "a.mp3"} for n in range(5000)]
                client.once("POST", f"{base}/import", tasks)
            choice = {"from_name": "vote", "to_name": "audio", "type": "choices"}
            vote = {"result": [choice | {"value": {"choices": ["yes"]}}]}

            def step() -> None:
                task = client.once("GET", f"{base}/next/")[1]
                if client.once("POST", f"/api/tasks/{task['id']}/annotations/", vote)[0] != 201:
                    sys.exit("Label Studio took no vote")

            yield {"Label Studio": step}
        finally:
            server.terminate()


def main(venv: str = "") -> None:
    with tempfile.TemporaryDirectory() as folder, ExitStack() as running:
        steps = running.enter_context(rimay(Path(folder)))
        steps |= running.enter_context(label_studio(Path(folder), Path(venv))) if venv else {}
        rates: dict[str, list[float]] = {name: [] for name in steps}
        for name, step in [*steps.items()] * ROUNDS:
            step()
            started, done = time.perf_counter(), 0
            while (spent := time.perf_counter() - started) < SECONDS:
                step()
                done += 1
            rates[name].append(round(done / spent, 1))
        for name, each in rates.items():
            print(f"{name:42}{sum(each) / ROUNDS:7.1f} a second {each}")


if __name__ == "__main__":
    main(*sys.argv[1:])
