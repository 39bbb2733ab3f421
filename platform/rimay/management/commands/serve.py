import os
from argparse import ArgumentParser
from typing import Any

from django.conf import settings
from django.urls import reverse
from filelock import FileLock, Timeout

from community import setup
from community.site import SiteCommand, address, site_language
from rimay.startup import prepare_to_serve
from rimay.supervisor import listening, supervise
from speech.errors import InputError


class Command(SiteCommand):
    help = "Run the site with its workers and scheduler."
    requires_system_checks = "__all__"

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--host", default="127.0.0.1")
        parser.add_argument("--port", type=int, default=8000, help="0 takes any free port")

    def handle(self, *args: Any, host: str, port: int, **options: Any) -> None:
        try:
            only_one = FileLock(settings.RIMAY_DATA / "serve.lock", timeout=0).acquire()
        except Timeout as error:
            raise InputError(f"the site in {settings.RIMAY_DATA} is already running") from error
        with only_one, listening(host, port) as (listener, own_url):
            url = settings.RIMAY_URL or own_url
            prepare_to_serve()
            self.stdout.write(f"Rimay is at {url}/ and keeps its data in {settings.RIMAY_DATA}")
            for code in [settings.RIMAY_LANGUAGE, *settings.RIMAY_MORE_LANGUAGES]:
                if token := setup.issue_token(site_language(code)):
                    link = address(url, code) + reverse("setup", args=[token])
                    self.stdout.write(f"Create the coordinator of {code} with this one-time link:")
                    self.stdout.write(f"  {link}")
            self.stdout.write("Press Ctrl-C to stop.")
            self.stdout.flush()
            supervise(listener, os.environ | {"RIMAY_URL": url})
