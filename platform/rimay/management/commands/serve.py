import os
from argparse import ArgumentParser
from typing import Any

from django.conf import settings

from community.site import SiteCommand
from rimay.startup import prepare_store, prepare_to_serve, setup_links, stopped_site
from rimay.supervisor import listening, supervise


class Command(SiteCommand):
    help = "Run the site with its workers and scheduler."
    requires_system_checks = "__all__"

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--host", default="127.0.0.1")
        parser.add_argument("--port", type=int, default=8000, help="0 takes any free port")

    def handle(self, *args: Any, host: str, port: int, **options: Any) -> None:
        with stopped_site(), listening(host, port) as (listener, own_url):
            url = settings.RIMAY_URL or own_url
            prepare_store()
            prepare_to_serve()
            self.stdout.write(f"Rimay is at {url}/ and keeps its data in {settings.RIMAY_DATA}")
            self.stdout.write(setup_links(url), ending="")
            self.stdout.write("Press Ctrl-C to stop.")
            self.stdout.flush()
            supervise(listener, os.environ | {"RIMAY_URL": url})
