"""Deleting a voice for good. Releases notice by themselves, and stop serving it at once."""

from uuid import uuid4

from django.core.files.storage import default_storage
from django.db import connection, transaction
from django.db.models import QuerySet

from community.models import Account, Language, Role, Speaker
from community.roles import require_coordinator
from recordings import tombstones
from recordings.models import Prompt, Recording, SilencedCopy, Tombstone
from recordings.prompt_queue import recount_takes
from recordings.tasks import ERASE

_BATCH = 500


@transaction.atomic
def delete_recordings(recordings: QuerySet[Recording]) -> int:
    """Replace recordings, with their votes and transcripts, by tombstones. Return how many."""
    locked = recordings.select_for_update(of=["self"]).select_related("language", "source")
    deleted = 0
    while batch := list(locked[:_BATCH]):
        Tombstone.objects.bulk_create(
            Tombstone(
                uuid=each.uuid,
                language=each.language,
                sha256=each.sha256,
                mp3_sha256=each.mp3_sha256,
                public_name=each.public_name,
                files=[str(file) for file in (each.original, each.mp3) if file],
            )
            for each in batch
        )
        # A release held these, and somebody may import it again.
        copies = SilencedCopy.objects.filter(recording__in=batch).select_related("recording")
        Tombstone.objects.bulk_create(
            Tombstone(
                uuid=uuid4(),
                language=each.recording.language,
                sha256=each.sha256,
                public_name=each.recording.public_name,
                files=[str(each.mp3)],
            )
            for each in copies
        )
        Recording.objects.filter(pk__in=[each.pk for each in batch]).delete()
        recount_takes(Prompt.objects.filter(pk__in={each.prompt_id or 0 for each in batch}))
        deleted += len(batch)
    if deleted:
        # The job erases the files after a crash, or when the store is down now.
        tombstone = Tombstone.objects.latest("pk").pk
        ERASE.enqueue(tombstone)
        transaction.on_commit(lambda: erase_files(tombstone), robust=True)
    return deleted


def erase_files(up_to_tombstone: int) -> None:
    for tombstone in Tombstone.objects.filter(pk__lte=up_to_tombstone).exclude(files=[]):
        for name in tombstone.files:
            default_storage.delete(name)
        tombstones.note(tombstone)
        Tombstone.objects.filter(pk=tombstone.pk).update(files=[])
    if connection.vendor == "sqlite" and not connection.in_atomic_block:
        # The write-ahead log still holds the deleted transcripts.
        with connection.cursor() as cursor:
            cursor.execute("PRAGMA wal_checkpoint(TRUNCATE)")


@transaction.atomic
def delete_speaker(speaker: Speaker) -> None:
    delete_recordings(speaker.recordings.all())
    speaker.delete()


@transaction.atomic
def delete_account(account: Account) -> None:
    """Delete an account with its own voice. Its votes and texts for others stay, with no author."""
    led = Language.objects.filter(memberships__account=account, memberships__role=Role.COORDINATOR)
    languages = list(led.select_for_update(of=["self"]))
    for speaker in Speaker.objects.filter(account=account):
        delete_speaker(speaker)
    Speaker.objects.filter(carer=account).update(name="")
    Account.objects.filter(pk=account.pk).delete()
    for language in languages:
        require_coordinator(language)
