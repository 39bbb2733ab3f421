"""Start the web server, the workers and the scheduler, and keep them running."""

import logging
import multiprocessing
import os
import signal
import socket
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from multiprocessing.process import BaseProcess

from rimay.process import GRACE_SECONDS, supervised
from speech.errors import InputError

logger = logging.getLogger(__name__)

ROLES = ("web", "worker+trainer", "asr", "films", "beat")
_SECONDS_BETWEEN_STARTS = 5


@contextmanager
def listening(host: str, port: int) -> Iterator[tuple[socket.socket, str]]:
    """Yield a listening socket and its URL. Visitors wait on it while the web server starts."""
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family, backlog=2048)
    except (OSError, OverflowError) as error:
        raise InputError(
            f"cannot listen on {host}:{port}. Try another --port. ({error})"
        ) from error
    shown = {"0.0.0.0": "127.0.0.1", "::": "[::1]"}.get(host, f"[{host}]" if ":" in host else host)
    with listener:
        yield listener, f"http://{shown}:{listener.getsockname()[1]}"


def _end(process: BaseProcess) -> None:
    process.join(GRACE_SECONDS + 1)
    if process.pid:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(process.pid, signal.SIGKILL)


def supervise(listener: socket.socket, environment: dict[str, str]) -> None:
    """Run the site until this process is told to stop. A process that dies is started again."""
    # One new process loads the site with these variables, and the others are its forks.
    os.environ.clear()
    os.environ.update(environment)
    forks = multiprocessing.get_context("forkserver")
    forks.set_forkserver_preload(["rimay.preloaded"])
    running: dict[str, BaseProcess] = {}

    def keep_running(role: str) -> None:
        if role in running and not running[role].is_alive():
            logger.warning("%s ended with status %s: restarting", role, running[role].exitcode)
            _end(running.pop(role))
        if role not in running:
            arguments = role, listener if role == "web" else None
            process = forks.Process(target=supervised, args=arguments)
            # If the process that forks has just been killed, the next round gets a new one.
            with suppress(EOFError, ConnectionError):
                process.start()
                running[role] = process

    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        while True:
            for role in ROLES:
                keep_running(role)
            time.sleep(_SECONDS_BETWEEN_STARTS)
    except KeyboardInterrupt:
        pass
    finally:
        for process in running.values():
            process.terminate()
        for process in running.values():
            _end(process)
