import json
from argparse import ArgumentParser
from typing import Any

from community.site import SiteCommand
from rimay.progress import status


class Command(SiteCommand):
    help = "Show counts, queues and the model in use."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--json", action="store_true", dest="as_json")

    def handle(self, *args: Any, as_json: bool, **options: Any) -> None:
        figures = status(self.language)
        if as_json:
            self.stdout.write(json.dumps(figures))
        else:
            self._show(figures)

    def _show(self, figures: dict[str, Any], indent: str = "") -> None:
        for name, value in figures.items():
            if isinstance(value, dict) and value:
                self.stdout.write(f"{indent}{name}:")
                self._show(value, indent + "  ")
            elif value != "":
                self.stdout.write(f"{indent}{name}: {'none' if value in (None, {}) else value}")
