"""What may be published, what still waits, and which releases may be served."""

from collections.abc import Iterator
from datetime import timedelta

from django.db.models import Count, Exists, F, OuterRef, Q, QuerySet
from django.utils import timezone

from community.models import Consent, Language
from recordings.models import WITHHELD, Recording, Tombstone
from releases.models import Member, Release, ReleaseFile
from validation.models import Transcript

State = Recording.State


def has_waited(language: Language) -> Q:
    """Imported audio was given long ago, under terms that its importer vouches for."""
    long_ago = timezone.now() - timedelta(days=language.waiting_days)
    return Q(created_at__lte=long_ago) | Q(source__isnull=False)


def _ours_to_publish(language: Language) -> QuerySet[Recording]:
    consented = Exists(Consent.objects.filter(speaker=OuterRef("speaker")))
    allowed = Q(consented, source=None) | Q(source__is_redistributable=True)
    return Recording.objects.filter(allowed, language=language)


def publishable(language: Language) -> QuerySet[Recording]:
    ready = _ours_to_publish(language).filter(has_waited(language), state=State.ACCEPTED)
    return ready.exclude(mp3="")


def private(language: Language) -> QuerySet[Recording]:
    """Accepted imports that may not be published again."""
    return Recording.objects.filter(
        language=language, source__is_redistributable=False, state=State.ACCEPTED
    )


def transcribed_imports(language: Language) -> QuerySet[Recording]:
    """Audio that may not be published again, but for which our volunteers wrote gold text."""
    gold = Transcript.objects.filter(
        segment__recording=OuterRef("pk"), kind=Transcript.Kind.GOLD, is_imported=False
    )
    # The words of a long recording are its rights holder's too.
    return private(language).filter(Exists(gold), source__rights_holder="")


def _holds(language: Language, *states: str) -> Q:
    """Match a release with a recording since deleted or redacted, or with one in `states`."""
    members = Member.objects.filter(release=OuterRef("pk"))
    doubtful = Recording.objects.filter(language=language, state__in=states)
    redacted = members.filter(recording__in=Recording.objects.filter(redactions__gt=0))
    return (
        Q(Exists(members.filter(recording=None)))
        | Q(Exists(members.filter(recording__in=doubtful)))
        | Q(Exists(redacted.filter(redactions__lt=F("recording__redactions"))))
    )


def kept(language: Language) -> QuerySet[Release]:
    """Releases whose files have not expired, the newest first."""
    files = ReleaseFile.objects.filter(release=OuterRef("pk"))
    return Release.objects.filter(Exists(files), language=language).order_by("-number")


def served(language: Language) -> QuerySet[Release]:
    """A release is withheld as soon as a recording of it is reported, redacted or deleted."""
    return kept(language).exclude(_holds(language, *WITHHELD))


def outdated(language: Language) -> QuerySet[Release]:
    """Releases to replace. A named one first waits for the decision on a report."""
    nightly = Q(name="") & _holds(language, State.REPORTED)
    return kept(language).filter(nightly | _holds(language, State.REMOVED))


def withdrawn(language: Language) -> Iterator[str]:
    """Yield the file name of every recording that was deleted or removed."""
    tombstones = Tombstone.objects.filter(language=language).order_by("pk")
    yield from dict.fromkeys(tombstones.values_list("public_name", flat=True))
    removed = Recording.objects.filter(language=language, state=State.REMOVED).order_by("pk")
    yield from (each.public_name for each in removed.select_related("language", "source"))


def waiting(language: Language, latest: Release | None) -> dict[str, int]:
    """Count the recordings that are not in the latest release, by what they wait for."""
    accepted = Q(state=State.ACCEPTED)
    return (
        _ours_to_publish(language)
        .exclude(Exists(Member.objects.filter(release=latest, recording=OuterRef("pk"))))
        .aggregate(
            listening=Count("pk", filter=Q(state=State.OPEN)),
            reported=Count("pk", filter=Q(state=State.REPORTED)),
            period=Count("pk", filter=accepted & ~has_waited(language)),
            tonight=Count("pk", filter=accepted & has_waited(language)),
        )
    )
