"""One of the site's processes: `python -m rimay.process [--supervised] ROLE [ARGUMENT]`."""

import os
import shutil
import signal
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path
from typing import NoReturn

from django.conf import settings

from rimay.cli import use_settings
from speech.processes import cores

GRACE_SECONDS = 5
COMMAND = [sys.executable, "-P", "-m", "rimay.process"]
NICENESS = 15
_THREADS = ("--pool=threads", "--concurrency=4", "--prefetch-multiplier=64")
_WORKERS = {
    "worker": ("default", *_THREADS),
    "trainer": ("training", "--pool=threads", "--concurrency=2"),
    "worker+trainer": ("default,training", *_THREADS),
    "films": ("films", "--pool=threads", "--concurrency=2", "--prefetch-multiplier=1"),
    "asr": ("asr", "--pool=solo", "--prefetch-multiplier=1"),
}


def _die_with_parent() -> None:
    """Wait for the end of standard input, which comes however the supervisor ends."""
    os.read(0, 1)
    os.kill(os.getpid(), signal.SIGTERM)
    time.sleep(GRACE_SECONDS)
    os.killpg(0, signal.SIGKILL)


def _web(descriptor: str) -> None:
    from gunicorn.app.wsgiapp import run

    shutil.rmtree(counters := settings.RIMAY_DATA / "metrics", ignore_errors=True)
    if settings.RIMAY_METRICS_TOKEN:
        counters.mkdir()
        os.environ["PROMETHEUS_MULTIPROC_DIR"] = str(counters)
    workers = min(2 * cores(), 8)
    # Its warnings name visitors' addresses.
    sys.argv = [
        *("gunicorn", "rimay.wsgi", "--bind", f"fd://{descriptor}", "--preload"),
        *("--workers", str(workers), "--threads", "16", "--log-level", "error"),
        *("--graceful-timeout", str(GRACE_SECONDS - 2), "--keep-alive", "30"),
        "--no-control-socket",
    ]
    run()


def _celery(*arguments: str) -> None:
    from rimay.celery import app

    app.start(["--quiet", *arguments])


def _worker(queues: str, *pool: str) -> None:
    """Volunteers' requests come first."""
    os.nice(NICENESS)
    if os.getsid(0) == os.getpid():
        # Where Linux shares processors among sessions, a process's own niceness counts for nothing.
        with suppress(OSError):
            Path("/proc/self/autogroup").write_text(str(NICENESS))
    quiet = ("--without-gossip", "--without-mingle", "--without-heartbeat")
    _celery("worker", "--queues", queues, "--hostname", queues, *pool, *quiet)


def become(*arguments: str) -> NoReturn:
    """Replace this process, so that none of its connections is carried into a fork."""
    sys.stdout.flush()
    os.execv(sys.executable, [*COMMAND, *arguments])


def main(role: str, *arguments: str) -> None:
    use_settings()
    if role == "--supervised":
        threading.Thread(target=_die_with_parent, daemon=True).start()
        main(*arguments)
    elif role == "web":
        _web(*arguments)
    elif role == "beat":
        _celery("beat")
    else:
        _worker(*_WORKERS[role])


if __name__ == "__main__":
    main(*sys.argv[1:])
