"""What must exist before the site's processes start."""

import os
import shutil
from contextlib import AbstractContextManager
from typing import Any

from django.conf import settings
from django.core.files.storage import default_storage
from django.core.management import call_command
from django.urls import reverse
from filelock import FileLock, Timeout

from community import setup
from community.site import address, site_language
from rimay.celery import open_broker
from speech.errors import InputError


def stopped_site() -> AbstractContextManager[Any]:
    try:
        return FileLock(settings.RIMAY_DATA / "serve.lock", timeout=0).acquire()
    except Timeout as error:
        raise InputError(f"the site in {settings.RIMAY_DATA} is already running") from error


def prepare_store() -> None:
    default_storage.prepare()  # type: ignore[attr-defined]


def prepare_to_serve() -> None:
    call_command("collectstatic", interactive=False, verbosity=0, ignore=["rest_framework"])
    open_broker()
    shutil.rmtree(counters := settings.RIMAY_DATA / "metrics", ignore_errors=True)
    if settings.RIMAY_METRICS_TOKEN:
        counters.mkdir()
        os.environ["PROMETHEUS_MULTIPROC_DIR"] = str(counters)


def setup_links(url: str) -> str:
    """Return a new one-time link for each language that has no coordinator."""
    lines = ""
    for code in [settings.RIMAY_LANGUAGE, *settings.RIMAY_MORE_LANGUAGES]:
        if token := setup.issue_token(site_language(code)):
            link = address(url, code) + reverse("setup", args=[token])
            lines += f"Create the coordinator of {code} with this one-time link:\n  {link}\n"
    return lines
