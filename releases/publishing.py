"""What may be published, what still waits, and which releases may be served."""

from datetime import timedelta

from django.db.models import Count, Exists, OuterRef, Q, QuerySet
from django.utils import timezone

from community.models import Consent, Language
from recordings.models import Recording
from releases.models import Release, ReleaseFile

State = Recording.State


def _has_waited(language: Language) -> Q:
    return Q(created_at__lte=timezone.now() - timedelta(days=language.waiting_days))


def _consented(language: Language) -> QuerySet[Recording]:
    consents = Consent.objects.filter(speaker=OuterRef("speaker"))
    return Recording.objects.filter(Exists(consents), language=language)


def publishable(language: Language) -> QuerySet[Recording]:
    return _consented(language).filter(_has_waited(language), state=State.ACCEPTED).exclude(mp3="")


def kept(language: Language) -> QuerySet[Release]:
    """Releases whose files have not expired, the newest first."""
    files = ReleaseFile.objects.filter(release=OuterRef("pk"))
    return Release.objects.filter(Exists(files), language=language).order_by("-number")


def served(language: Language) -> QuerySet[Release]:
    """A release is withheld from the moment that one of its recordings stops being accepted."""
    others = [state for state in State if state != State.ACCEPTED]
    doubtful = Recording.objects.filter(language=language, state__in=others)
    members = Release.recordings.through.objects.filter(release=OuterRef("pk"))
    return kept(language).exclude(Exists(members.filter(recording__in=doubtful)))


def waiting(language: Language, latest: Release | None) -> dict[str, int]:
    """Count the recordings that are not in the latest release, by what they wait for."""
    accepted = Q(state=State.ACCEPTED)
    members = Release.recordings.through.objects.filter(release=latest, recording=OuterRef("pk"))
    return (
        _consented(language)
        .exclude(Exists(members))
        .aggregate(
            listening=Count("pk", filter=Q(state=State.OPEN)),
            reported=Count("pk", filter=Q(state=State.REPORTED)),
            period=Count("pk", filter=accepted & ~_has_waited(language)),
            tonight=Count("pk", filter=accepted & _has_waited(language)),
        )
    )
