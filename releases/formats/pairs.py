"""The parallel corpus: a row for each clip and partner in another language."""

from pathlib import Path

from releases.manifest import SUBSETS, Edition, Manifest
from speech.tables import write_row

_COLUMNS = ["key", "split", "language", "path", "sentence", "is_machine_verified"]
_OF_PARTNER = ["other_language", "other_path", "other_sentence"]


def write(manifest: Manifest, edition: Edition, folder: Path) -> Path:
    with (path := folder / "pairs.tsv").open("w", encoding="utf-8", newline="") as table:
        write_row(table, _COLUMNS + _OF_PARTNER)
        for clip in manifest.clips(*SUBSETS):
            own = [clip.split, edition.code, clip.name, clip.text, int(clip.is_machine_verified)]
            for pair in clip.pairs:
                write_row(table, [pair.key, *own, pair.code, pair.name, pair.text])
    return path
