"""Tell workers of jobs. A message may be lost: the sweep sends its jobs again."""

import logging
import threading
import time

from celery import current_app

logger = logging.getLogger(__name__)

_GATHER_SECONDS, _REST_SECONDS, _MOST_IN_ONE = 0.5, 5, 10


class Sender:
    """The first job goes at once. Those close behind share messages, which are slow to send."""

    def __init__(self, queue: str) -> None:
        self.queue, self.lock = queue, threading.Lock()
        self.gathered: list[int] = []
        self.sent_at, self.away_until = -_GATHER_SECONDS, 0.0

    def send(self, job_id: int) -> None:
        with self.lock:
            self.gathered.append(job_id)
            if len(self.gathered) > 1:
                return
            wait = self.sent_at + _GATHER_SECONDS - time.monotonic()
        if wait > 0:
            threading.Timer(wait, self._flush).start()
        else:
            self._flush()

    def _flush(self) -> None:
        with self.lock:
            ids, self.gathered, self.sent_at = self.gathered, [], time.monotonic()
        # While the broker is away, requests do not wait for it.
        if self.sent_at < self.away_until:
            return
        try:
            for at in range(0, len(ids), _MOST_IN_ONE):
                some = ids[at : at + _MOST_IN_ONE]
                current_app.send_task("jobs.run", some, queue=self.queue, retry=False)
        except Exception as error:
            logger.error("The broker took no message: %s", type(error).__name__)
            self.away_until = time.monotonic() + _REST_SECONDS
