"""Build tonight's release, correct named ones, and let old ones expire."""

import hashlib
import shutil
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from django.core.files.storage import default_storage
from django.db import transaction
from django.db.models import Max

from community.models import Language
from recordings.models import Recording
from releases import editions, pairs, publishing
from releases.anonymity import blanked
from releases.gathering import gather
from releases.manifest import FILE_NAME, Clip, Manifest
from releases.models import Release, ReleaseFile
from releases.splits import with_splits
from releases.workspace import workspace
from speech.checksums import sha256_of
from speech.leaks import TRAIN, UNASSIGNED

NIGHTLIES_KEPT = 3


@transaction.atomic
def _drop(release: Release) -> None:
    release.files.all().delete()
    release.members.all().delete()


def _expire(language: Language) -> None:
    """Drop old and withheld nightlies, whose rows stay, and delete files that no release has."""
    newest = publishing.served(language).filter(name="")[:NIGHTLIES_KEPT]
    with transaction.atomic():
        nightlies = publishing.kept(language).select_for_update().filter(name="")
        for release in nightlies.exclude(pk__in=[each.pk for each in newest]):
            _drop(release)
    in_use = set(ReleaseFile.objects.values_list("file", flat=True))
    with suppress(FileNotFoundError):
        for name in default_storage.listdir(editions.STORED_UNDER)[1]:
            if (path := f"{editions.STORED_UNDER}/{name}") not in in_use:
                default_storage.delete(path)


def _redacted(old: Clip, language: Language) -> Clip:
    """Take today's sound and text: the old text may spell out what has been silenced since."""
    (new,) = gather(language, Recording.objects.filter(pk=old.id))
    if not any(part.silver for part in old.parts):
        new.parts = [replace(part, silver=None) for part in new.parts]
    may_stay = old.split == TRAIN or (new.text and not new.is_from_draft)
    taken = ("stored_as", "sha256", "text", "normalised", "parts", "redactions", "is_from_draft")
    fields = {name: getattr(new, name) for name in taken}
    return replace(old, split=old.split if may_stay else UNASSIGNED, **fields)


def _correct(release: Release, folder: Path) -> None:
    """Replace a named release by an edition without what was deleted, removed or made private."""
    stored = release.files.get(content=ReleaseFile.Content.MANIFEST)
    with stored.file.open("rb") as source, (folder / "before").open("wb") as copy:
        shutil.copyfileobj(source, copy)
    standing = Recording.objects.filter(member__release=release)
    redactions = dict(
        standing.exclude(state=Recording.State.REMOVED).values_list("pk", "redactions")
    )
    if not redactions:
        _drop(release)
        return
    clips = (
        clip if clip.redactions == redactions[clip.id] else _redacted(clip, release.language)
        for clip in Manifest(folder / "before").clips()
        if clip.id in redactions
    )
    rest = Manifest(folder / "rest").write(clips)
    manifest = Manifest(folder / FILE_NAME).write(blanked(rest.clips(), rest))
    release.correction += 1
    release.fingerprint = _fingerprint(manifest, release.language_name, release.quorum)
    editions.publish(release, manifest)


def _fingerprint(manifest: Manifest, language_name: str, quorum: int) -> str:
    content = f"{sha256_of(manifest.file)} {language_name} {quorum}"
    return hashlib.sha256(content.encode()).hexdigest()


def _tonight(language: Language, folder: Path) -> tuple[Release | None, bool]:
    groups = (publishing.publishable(language), publishing.transcribed_imports(language))
    draft = Manifest(folder / "draft").write(
        clip for each in groups for clip in gather(language, each)
    )
    if next(draft.clips(), None) is None:
        return None, False
    clips = blanked(with_splits(language, draft), draft)
    if pairs.exist(language):
        clips = pairs.with_pairs(language, Manifest(folder / "unpaired").write(clips))
    manifest = Manifest(folder / FILE_NAME).write(clips)
    fingerprint = _fingerprint(manifest, language.name, language.quorum)
    latest = publishing.served(language).first()
    if latest and latest.fingerprint == fingerprint:
        return latest, False
    release = Release(
        language=language,
        number=language.release_set.aggregate(last=Max("number", default=0))["last"] + 1,
        language_name=language.name,
        quorum=language.quorum,
        fingerprint=fingerprint,
    )
    editions.publish(release, manifest)
    return release, True


def build_release(language: Language) -> tuple[Release | None, bool]:
    """Return the release of all that may be published now, if anything may, and if it is new."""
    with workspace("release") as folder:
        try:
            _expire(language)
            for release in publishing.outdated(language).exclude(name=""):
                _correct(release, folder)
            return _tonight(language, folder)
        finally:
            _expire(language)


def build_for(language_id: int) -> None:
    build_release(Language.objects.get(pk=language_id))
