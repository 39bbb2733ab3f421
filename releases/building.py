"""Build a release, and let old ones expire."""

import hashlib
import tempfile
from itertools import islice
from pathlib import Path

from django.conf import settings
from django.core.files import File
from django.core.files.storage import default_storage
from django.db import transaction
from django.db.models import Max
from django.template.loader import render_to_string
from django.utils import timezone, translation
from filelock import FileLock

from community.models import Language
from recordings.models import Kind
from releases import common_voice, publishing
from releases.gathering import SMALLEST_GROUP, gather
from releases.manifest import Edition, Manifest
from releases.models import Release, ReleaseFile
from releases.statistics import summarise

NIGHTLIES_KEPT = 3
_WRITERS = {
    Kind.SENTENCE: common_voice.write_read_speech,
    Kind.QUESTION: common_voice.write_spontaneous_speech,
}


def _sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _stored(release: Release, path: Path, content: str) -> ReleaseFile:
    with path.open("rb") as file:
        name = default_storage.save(
            f"releases/{release.language.code}/{release.number}/{path.name}", File(file)
        )
    return ReleaseFile(
        release=release,
        name=path.name,
        content=content,
        file=name,
        size=path.stat().st_size,
        sha256=_sha256(path),
    )


def _publish(release: Release, manifest: Manifest, folder: Path) -> None:
    language = release.language
    day = timezone.localdate(release.created_at)
    edition = Edition(language.code, language.name, release.number, day, language.quorum)
    files = []
    for kind, write in _WRITERS.items():
        if (figures := release.statistics[kind])["clips"]:
            context = {"edition": edition, "kind": kind, "group": SMALLEST_GROUP, **figures}
            with translation.override("en"):
                datasheet = render_to_string("releases/datasheet.md", context)
            files.append(_stored(release, write(manifest, edition, datasheet, folder), kind))
    (sums := folder / "SHA256SUMS").write_text("".join(f"{f.sha256}  {f.name}\n" for f in files))
    files.append(_stored(release, sums, "sums"))

    member, ids = Release.recordings.through, (clip.id for clip in manifest.clips())
    with transaction.atomic():
        release.save()
        ReleaseFile.objects.bulk_create(files)
        while batch := list(islice(ids, 5000)):
            member.objects.bulk_create(member(release=release, recording_id=pk) for pk in batch)


def _expire(language: Language) -> None:
    """Delete the files of old releases, and of those that are withheld. The rows stay."""
    newest = list(publishing.served(language).values_list("pk", flat=True)[:NIGHTLIES_KEPT])
    for release in publishing.kept(language).exclude(pk__in=newest):
        for file in release.files.all():
            file.file.delete(save=False)
        release.files.all().delete()
        release.recordings.clear()


def build_release(language: Language) -> tuple[Release | None, bool]:
    """Return the release of all that may be published now, if anything may, and if it is new."""
    with (
        FileLock(settings.RIMAY_DATA / "release.lock"),
        tempfile.TemporaryDirectory(dir=settings.RIMAY_DATA, prefix="release-") as scratch,
    ):
        manifest = Manifest(Path(scratch, "manifest.jsonl"))
        manifest.write(gather(publishing.publishable(language)))
        content = f"{_sha256(manifest.file)} {language.name} {language.quorum}"
        fingerprint = hashlib.sha256(content.encode()).hexdigest()
        release = publishing.served(language).first()
        if not manifest.file.stat().st_size:
            release, is_new = None, False
        elif is_new := release is None or release.fingerprint != fingerprint:
            last = language.release_set.aggregate(last=Max("number", default=0))["last"]
            release = Release(
                language=language,
                number=last + 1,
                fingerprint=fingerprint,
                statistics={kind: summarise(manifest.clips(kind)) for kind in Kind.values},
            )
            _publish(release, manifest, Path(scratch))
        _expire(language)
        return release, is_new


def build_for(language_id: int) -> None:
    build_release(Language.objects.get(pk=language_id))
