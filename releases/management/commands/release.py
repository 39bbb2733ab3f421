import shutil
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from community.site import SiteCommand
from releases import publishing
from releases.building import build_release

_WAITING = {
    "listening": "wait for listeners",
    "reported": "are reported",
    "period": "are in the waiting period",
}


class Command(SiteCommand):
    help = "Build tonight's release now."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--output", type=Path, help="also copy its files to this folder")

    def handle(self, *args: Any, output: Path | None, **options: Any) -> None:
        language = self.language
        release, is_new = build_release(language)
        if release is None:
            self.stdout.write("Nothing can be published yet.")
        else:
            self.stdout.write(f"Built {release}." if is_new else f"{release} is up to date.")
            for file in release.public_files:
                self.stdout.write(f"  {file.name}")
                if output:
                    output.mkdir(parents=True, exist_ok=True)
                    with file.file.open("rb") as source, (output / file.name).open("wb") as copy:
                        shutil.copyfileobj(source, copy)
        waiting = publishing.waiting(language, release)
        for why, text in _WAITING.items():
            if waiting[why]:
                self.stdout.write(f"{waiting[why]} recordings {text}.")
