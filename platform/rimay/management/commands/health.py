from argparse import ArgumentParser
from typing import Any

from django.core.management import BaseCommand

from rimay import health
from speech.errors import InputError


class Command(BaseCommand):
    help = "Check the parts of the site, and fail if one does."
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("parts", nargs="*", help=f"by default: {' '.join(health.PARTS)}")

    def handle(self, *args: Any, parts: list[str], **options: Any) -> None:
        if unknown := set(parts) - health.PARTS.keys():
            raise InputError(f"there is no part called {unknown.pop()}")
        if failing := health.failing(parts or health.PARTS):
            raise InputError("; ".join(f"{part}: {why}" for part, why in failing.items()))
        self.stdout.write("All is well.")
