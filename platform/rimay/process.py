"""One of the site's processes: `python -m rimay.process ROLE [ARGUMENT]`."""

import multiprocessing
import os
import signal
import socket
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path
from typing import NoReturn

from rimay.cli import use_settings
from speech.processes import cores

GRACE_SECONDS = 5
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
    if parent := multiprocessing.parent_process():
        parent.join()
    os.kill(os.getpid(), signal.SIGTERM)
    time.sleep(GRACE_SECONDS)
    os.killpg(0, signal.SIGKILL)


def _web(descriptor: str) -> None:
    from gunicorn.app.wsgiapp import run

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

    # The command that started this process has made Django's checks.
    os.environ["CELERY_SKIP_CHECKS"] = "1"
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
    os.execv(sys.executable, [sys.executable, "-P", "-m", "rimay.process", *arguments])


def main(role: str, *arguments: str) -> None:
    use_settings()
    if role == "web":
        _web(*arguments)
    elif role == "beat":
        _celery("beat")
    else:
        _worker(*_WORKERS[role])


def supervised(role: str, listener: socket.socket | None) -> None:
    """Lead a group of processes, which ends however the supervisor ends."""
    os.setsid()
    # Forks share one command line, so `ps` and `top` need a name to tell them apart.
    with suppress(OSError):
        Path("/proc/self/comm").write_text(role)
    threading.Thread(target=_die_with_parent, daemon=True).start()
    main(role, *([str(listener.detach())] if listener else []))


if __name__ == "__main__":
    main(*sys.argv[1:])
