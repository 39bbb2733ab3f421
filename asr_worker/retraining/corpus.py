"""The site's training data as a private corpus, with what may not be published."""

from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path

from django.db.models import QuerySet

from community.models import Language
from recordings.models import Recording
from releases import publishing
from releases.anonymity import blanked
from releases.formats.audio import mp3_of
from releases.gathering import gather
from releases.manifest import READ, SPONTANEOUS, Clip, Manifest
from releases.splits import for_training
from speech.tables import write_row

_COLUMNS = "path client_id split age gender start_ms end_ms sentence machine_text"
# A reader tells the two kinds of speech by these, as in Common Voice's tables.
_LAST_COLUMN = {READ: "sentence_id", SPONTANEOUS: "prompt"}
OWN, IMPORTED = "own", "imported"


def usable(language: Language) -> QuerySet[Recording]:
    """A model cannot unlearn, so a speaker's time to think again holds here as for a release."""
    return publishing.publishable(language) | publishing.private(language)


def _texts(clip: Clip) -> Iterator[tuple[int | None, int | None, str, str]]:
    if clip.text:
        yield None, None, clip.text, ""
    for part in clip.parts:
        if part.gold or (part.silver and not clip.text):
            silver = part.silver.text if part.silver and not part.gold else ""
            yield part.start_ms, part.end_ms, part.gold or "", silver


def write(language: Language, folder: Path) -> list[int]:
    """Return the ids of the recordings that were copied."""
    public, private = (
        Manifest(folder / name).write(gather(language, recordings, is_private=True))
        for name, recordings in {
            "public": publishing.publishable(language),
            "private": publishing.private(language),
        }.items()
    )
    split = Manifest(folder / "split").write(for_training(language, public, private))
    copied = []
    with ExitStack() as stack:
        tables = {}
        for kind, last in _LAST_COLUMN.items():
            tables[kind] = stack.enter_context((folder / f"{kind}.tsv").open("w", encoding="utf-8"))
            write_row(tables[kind], [*_COLUMNS.split(), last])
        for origin in (OWN, IMPORTED):
            (folder / origin).mkdir()
        for clip in blanked(split.clips(), split):
            if texts := list(_texts(clip)):
                path = f"{IMPORTED if clip.corpus else OWN}/{clip.name}"
                (folder / path).write_bytes(mp3_of(clip))
                copied.append(clip.id)
                about = (path, clip.client_id, clip.split, clip.age, clip.gender)
                for text in texts:
                    write_row(tables[clip.kind], [*about, *text, clip.sentence_id])
    return copied
