from argparse import ArgumentParser
from typing import Any

from django.conf import settings

from community.site import SiteCommand
from rimay import process
from rimay.startup import prepare_store, prepare_to_serve, setup_links
from rimay.supervisor import listening


class Command(SiteCommand):
    help = "Run one of the site's processes, as a container does."
    requires_system_checks = "__all__"

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("role", choices=["web", "worker", "trainer", "asr", "films", "beat"])
        parser.add_argument("--host", default="127.0.0.1")
        parser.add_argument("--port", type=int, default=8000)

    def handle(self, *args: Any, role: str, host: str, port: int, **options: Any) -> None:
        if role != "web":
            process.become(role)
        with listening(host, port) as (listener, own_url):
            prepare_store()
            prepare_to_serve()
            self.stdout.write(setup_links(settings.RIMAY_URL or own_url), ending="")
            listener.set_inheritable(True)
            process.become(role, str(listener.fileno()))
