"""One of the site's processes: `python -m rimay.process ROLE [ARGUMENT]`."""

import os
import signal
import sys
import threading
import time

from rimay.cli import use_settings
from speech.processes import cores

GRACE_SECONDS = 5


def _die_with_parent() -> None:
    """Wait for the end of standard input, which comes however the supervisor ends."""
    os.read(0, 1)
    os.kill(os.getpid(), signal.SIGTERM)
    time.sleep(GRACE_SECONDS)
    os.killpg(0, signal.SIGKILL)


def _web(descriptor: str) -> None:
    from gunicorn.app.wsgiapp import run

    workers = min(cores(), 4)
    sys.argv = [
        *("gunicorn", "rimay.wsgi", "--bind", f"fd://{descriptor}", "--preload"),
        *("--workers", str(workers), "--threads", "16", "--log-level", "warning"),
        *("--graceful-timeout", str(GRACE_SECONDS - 2), "--keep-alive", "30"),
        "--no-control-socket",
    ]
    run()


def _celery(*arguments: str) -> None:
    from rimay.celery import app

    app.start(["--quiet", *arguments])


def _worker(queues: str, *pool: str) -> None:
    os.nice(5)  # Volunteers' requests come first.
    quiet = ("--without-gossip", "--without-mingle", "--without-heartbeat")
    _celery("worker", "--queues", queues, "--hostname", queues, *pool, *quiet)


def main(role: str, *arguments: str) -> None:
    use_settings()
    threading.Thread(target=_die_with_parent, daemon=True).start()
    match role:
        case "web":
            _web(*arguments)
        case "worker":
            threads = ("--pool=threads", "--concurrency=4", "--prefetch-multiplier=64")
            _worker("default,training", *threads)
        case "asr":
            _worker("asr", "--pool=solo", "--prefetch-multiplier=1")
        case "beat":
            _celery("beat")


if __name__ == "__main__":
    main(*sys.argv[1:])
