"""Start the web server, the workers and the scheduler, and keep them running."""

import logging
import os
import signal
import socket
import subprocess
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress

from rimay.process import COMMAND, GRACE_SECONDS
from speech.errors import InputError

logger = logging.getLogger(__name__)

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


def _end(process: subprocess.Popen[bytes]) -> None:
    with suppress(subprocess.TimeoutExpired):
        process.wait(GRACE_SECONDS + 1)
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(process.pid, signal.SIGKILL)


def supervise(listener: socket.socket, environment: Mapping[str, str]) -> None:
    """Run the site until this process is told to stop. A process that dies is started again."""

    def start(role: str) -> subprocess.Popen[bytes]:
        descriptors = [listener.fileno()] if role == "web" else []
        return subprocess.Popen(
            [*COMMAND, "--supervised", role, *map(str, descriptors)],
            env=environment,
            stdin=subprocess.PIPE,
            pass_fds=descriptors,
            start_new_session=True,
        )

    signal.signal(signal.SIGTERM, signal.default_int_handler)
    running = {role: start(role) for role in ("web", "worker+trainer", "asr", "films", "beat")}
    with suppress(KeyboardInterrupt):
        while True:
            time.sleep(_SECONDS_BETWEEN_STARTS)
            for role, process in running.items():
                if process.poll() is not None:
                    logger.warning("%s ended with status %s: restarting", role, process.returncode)
                    _end(process)
                    running[role] = start(role)
    for process in running.values():
        if process.stdin:
            process.stdin.close()
    for process in running.values():
        _end(process)
