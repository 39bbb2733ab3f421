from argparse import ArgumentParser
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from django.core.management import BaseCommand

from speech import corpus, leaks, splitting, tables
from speech.errors import InputError
from speech.leaks import SPLITS, UNASSIGNED


def _rows(paths: list[Path]) -> Iterator[tables.Row]:
    for path in paths:
        yield from tables.read_table(path, corpus.HEADINGS, ["path", "client_id"])


def _earlier(folder: Path | None) -> splitting.Given:
    speakers, sentences = {}, {}
    for split in SPLITS if folder else ():
        for item in map(corpus.item_of, _rows([Path(folder or "", f"{split}.tsv")])):
            speakers[item.speaker] = split
            if item.is_read:
                sentences[item.text] = split
    return splitting.Given(speakers, sentences)


class Command(BaseCommand):
    help = "Write train, dev and test tables that share no speaker and no read sentence."
    requires_system_checks = []

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("paths", nargs="+", type=Path, metavar="TABLE")
        parser.add_argument("--output", type=Path, required=True, metavar="DIR")
        parser.add_argument("--keep", type=Path, metavar="DIR", help="earlier splits, which stay")

    def handle(
        self, *args: Any, paths: list[Path], output: Path, keep: Path | None, **options: Any
    ) -> None:
        targets = {split: output / f"{split}.tsv" for split in (*SPLITS, UNASSIGNED)}
        if {path.resolve() for path in paths} & {each.resolve() for each in targets.values()}:
            raise InputError(f"writing to {output} would replace an input: choose another folder")
        items, columns = [], dict[str, None]()
        for row in _rows(paths):
            items.append(corpus.item_of(row))
            columns |= dict.fromkeys(row.header)
        if (assignment := splitting.assign(items, _earlier(keep))) is None:
            raise InputError(
                f"{len({item.speaker for item in items})} speakers are too few: train, dev and test"
                f" each need {splitting.FEWEST_SPEAKERS} with checked text"
            )
        chosen = [assignment.of(item) for item in items]
        unknown = leaks.require_no_leak(zip(chosen, items, strict=True))

        output.mkdir(parents=True, exist_ok=True)
        with ExitStack() as stack:
            files = {
                split: stack.enter_context(path.open("w", encoding="utf-8", newline=""))
                for split, path in targets.items()
            }
            for file in files.values():
                tables.write_row(file, columns)
            for row, split in zip(_rows(paths), chosen, strict=True):
                cells = dict(zip(row.header, row.values, strict=False))
                cells |= {"split": split}
                tables.write_row(files[split], (cells.get(column, "") for column in columns))

        clips = Counter(chosen)
        speakers = Counter(
            split for split, _ in set(zip(chosen, (i.speaker for i in items), strict=True))
        )
        for split in targets:
            self.stdout.write(
                f"{split:11}{clips[split]:8} clips{100 * clips[split] / max(len(items), 1):6.1f}%"
                f"{speakers[split]:6} speakers"
            )
        if unknown:
            self.stdout.write(f"Speaker overlap is unknown for: {'; '.join(unknown)}.")
