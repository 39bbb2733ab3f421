import os
import subprocess
import sys
import tempfile
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.core.management import BaseCommand

from rimay.supervisor import listening, supervise

# What points at a real site's data or people.
_NOT_INHERITED = {"DATABASE_URL", "REDIS_URL", "EMAIL_URL", "RIMAY_SECRET_KEY"}
_NOT_INHERITED |= {"RIMAY_LANGUAGE", "RIMAY_MORE_LANGUAGES", "S3_URL"}


class Command(BaseCommand):
    help = "Run a throwaway site with sample accounts and prompts."
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--port", type=int, default=8001, help="0 takes any free port")

    def handle(self, *args: Any, port: int, **options: Any) -> None:
        with (
            listening("127.0.0.1", port) as (listener, url),
            tempfile.TemporaryDirectory(prefix="rimay-demo-") as folder,
        ):
            Path(folder, "demo").touch()
            inherited = {name: os.environ[name] for name in os.environ.keys() - _NOT_INHERITED}
            environment = inherited | {"RIMAY_DATA": folder, "RIMAY_URL": url}
            fill = "from rimay.demo import fill; fill()"
            command = [sys.executable, "-P", "-m", "rimay", "shell", "--no-imports", "-c", fill]
            subprocess.run(command, env=environment, check=True)
            self.stdout.write(
                f"The demo is at {url}/\n"
                "The bar at the top of each page switches between its four people.\n"
                "Press Ctrl-C to stop it and delete all that it holds."
            )
            self.stdout.flush()
            supervise(listener, environment)
