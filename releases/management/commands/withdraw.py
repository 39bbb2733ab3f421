import re
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from django.db.models import Q

from community.site import SiteCommand
from recordings.deletion import delete_recordings
from recordings.models import FIRST_PUBLIC_NUMBER, Recording
from speech import corpus, tables


class Command(SiteCommand):
    help = "Delete recordings for good, for speakers who have no account here."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument(
            "names",
            nargs="+",
            metavar="NAME",
            help="a clip's file name, a client_id, or a table with a `path` column",
        )
        parser.add_argument("--yes", action="store_true", help="without it, they are only listed")

    def handle(self, *args: Any, names: list[str], yes: bool, **options: Any) -> None:
        wanted = {name for name in names if not corpus.is_table(Path(name))}
        for table in map(Path, set(names) - wanted):
            wanted |= {row["path"] for row in tables.read_table(table, corpus.HEADINGS, ["path"])}
        numbers = [
            int(found[1]) - FIRST_PUBLIC_NUMBER
            for name in wanted
            if (found := re.search(r"(\d{1,18})\.mp3$", name))
        ]
        candidates = Recording.objects.filter(
            Q(pk__in=numbers) | Q(imported_name__in=wanted) | Q(speaker__client_id__in=wanted),
            language=self.language,
        ).select_related("language", "source", "speaker")
        found_recordings = [
            each
            for each in candidates
            if {each.public_name, each.imported_name, each.speaker.client_id} & (wanted - {""})
        ]
        for each in found_recordings:
            self.stdout.write(
                f"{each.public_name}\t{each.source or 'recorded here'}\t{each.imported_name}"
            )
        if yes:
            deleted = delete_recordings(
                Recording.objects.filter(pk__in=[e.pk for e in found_recordings])
            )
            self.stdout.write(f"Recordings deleted: {deleted}")
        else:
            self.stdout.write(f"Recordings that --yes deletes for good: {len(found_recordings)}")
