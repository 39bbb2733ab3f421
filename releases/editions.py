"""Write every format of a manifest, store the files, and make them a release's in one step."""

from collections.abc import Iterator
from datetime import date
from itertools import islice
from pathlib import Path
from typing import IO

from django.core.files import File
from django.core.files.storage import default_storage
from django.db import transaction

from releases import pairs, splits
from releases.formats import common_voice, croissant, datasheet, lhotse, parquet, transcripts
from releases.formats import pairs as pairs_table
from releases.manifest import READ, SUBSETS, Manifest
from releases.models import Member, Release, ReleaseFile
from releases.statistics import summarise
from speech.checksums import sha256_of
from speech.leaks import require_no_leak

Content = ReleaseFile.Content
STORED_UNDER = "releases"


class _Movable(File):
    """Django's disk storage moves a file that has this method, instead of copying it."""

    file: IO[bytes]

    def temporary_file_path(self) -> str:
        return self.file.name


def _stored(release: Release, content: str, path: Path) -> ReleaseFile:
    size, sha256 = path.stat().st_size, sha256_of(path)
    with path.open("rb") as file:
        wanted = f"{STORED_UNDER}/{release.language.code}-{release.version}-{path.name}"
        name = default_storage.save(wanted, _Movable(file))
    return ReleaseFile(
        release=release, name=path.name, content=content, file=name, size=size, sha256=sha256
    )


def _formats(release: Release, manifest: Manifest, folder: Path) -> Iterator[tuple[str, Path]]:
    edition, figures = release.edition, release.statistics
    readme = datasheet.text(edition, figures)
    for kind in SUBSETS:
        if figures[kind]["clips"]:
            yield kind, common_voice.write(kind, manifest, edition, readme, folder)
    shards = parquet.write(manifest, folder)
    yield from ((Content.PARQUET, path) for path in shards)
    yield from ((Content.LHOTSE, path) for path in lhotse.write(manifest, edition, folder))
    if figures["text_only"]["clips"]:
        yield Content.TRANSCRIPTS, transcripts.write(manifest, folder)
    if figures["pairs"]:
        yield Content.PAIRS, pairs_table.write(manifest, edition, folder)
    header = datasheet.front_matter(edition, [path.name for path in shards])
    (folder / "README.md").write_text(header + readme, encoding="utf-8")
    yield Content.DATASHEET, folder / "README.md"


def publish(release: Release, manifest: Manifest) -> None:
    """Audit a manifest, and make it the content of a new release or of a corrected edition."""
    folder = manifest.file.parent
    unknown_overlap = require_no_leak((clip.split, clip.item) for clip in manifest.clips(*SUBSETS))
    release.statistics = summarise(manifest) | {"unknown_overlap": unknown_overlap}
    if release.pk is None:
        # Not today's date: the same data must give the same bytes.
        release.day = date.fromisoformat(release.statistics["day"])
    files = [_stored(release, *each) for each in _formats(release, manifest, folder)]
    files.append(
        _stored(release, Content.CROISSANT, croissant.write(release.edition, files, folder))
    )
    (sums := folder / "SHA256SUMS").write_text("".join(f"{f.sha256}  {f.name}\n" for f in files))
    files.append(_stored(release, Content.SUMS, sums))

    members, assigned, keys = [], splits.Assigned(), set[tuple[str, str]]()
    for clip in manifest.clips():
        keys.update((pair.key, clip.split) for pair in clip.pairs)
        members.append((clip.id, clip.redactions))
        assigned.add(clip.split, clip.client_id, clip.text if clip.kind == READ else "")
    files.append(_stored(release, Content.MANIFEST, manifest.file))
    remaining = iter(members)
    # A recording that was deleted meanwhile fails its foreign key here, and nothing is published.
    with transaction.atomic():
        release.save()
        release.files.all().delete()
        release.members.all().delete()
        ReleaseFile.objects.bulk_create(files)
        while batch := list(islice(remaining, 5000)):
            Member.objects.bulk_create(
                Member(release_id=release.pk, recording_id=pk, redactions=n) for pk, n in batch
            )
        assigned.make_final(release.language)
        pairs.make_final(keys)
