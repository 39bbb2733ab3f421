"""The Celery app, and the care of the embedded broker."""

import sqlite3
from contextlib import closing

from celery import Celery
from django.conf import settings
from django.core.management import call_command

from rimay.cli import use_settings

use_settings()
app = Celery("rimay")
app.config_from_object("django.conf:settings", namespace="CELERY")
app.autodiscover_tasks()
app.set_default()


def open_broker() -> None:
    """Create the embedded broker's tables and queues before several processes race to."""
    if settings.RIMAY_BROKER_FILE:
        with closing(sqlite3.connect(settings.RIMAY_BROKER_FILE)) as broker:
            broker.execute("PRAGMA journal_mode=WAL")
        with app.connection_for_write() as connection:
            for queue in ("default", "asr", "training", "films"):
                connection.default_channel.queue_declare(queue)  # type: ignore[attr-defined]


@app.task(name="rimay.clean")
def clean() -> None:
    """Drop expired sessions, abandoned uploads, and the messages that kombu has delivered."""
    from community import previews
    from recordings import pieces

    call_command("clearsessions")
    pieces.drop_abandoned()
    previews.drop_abandoned()
    if settings.RIMAY_BROKER_FILE:
        with closing(sqlite3.connect(settings.RIMAY_BROKER_FILE, timeout=30)) as broker, broker:
            broker.execute("DELETE FROM kombu_message WHERE NOT visible")


@app.task(name="rimay.watch")
def watch() -> None:
    from rimay import health

    health.write_to_operator()
