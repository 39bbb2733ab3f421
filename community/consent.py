"""A speaker's agreement to give their voice under CC0."""

from typing import Any

from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils.translation import gettext as _

from community import prepared
from community.models import Account, Consent, Speaker
from community.refusals import RefusedError

# Raise this when templates/community/consent_text.html changes its meaning: all are asked again.
VERSION = 1


def consenting(speakers: QuerySet[Speaker], version: int = 0) -> QuerySet[Speaker]:
    """Return those who have agreed to today's text."""
    given = Consent.objects.filter(speaker=OuterRef("pk"), version=version or VERSION)
    return speakers.filter(Exists(given), Q(is_minor=False) | Exists(given.exclude(guardian="")))


@prepared.column
def _if_consenting(pk: int, version: int) -> QuerySet[Speaker, int]:
    return consenting(Speaker.objects.filter(pk=pk), version).values_list("pk", flat=True)


def has_consented(speaker: Speaker) -> bool:
    return bool(_if_consenting(speaker.pk, VERSION))


@transaction.atomic
def give_consent(
    speaker: Speaker, signed_in: Account, guardian: str = "", **details: Any
) -> Consent:
    """Save a speaker with their consent. Whoever is signed in witnesses another person's.

    `details` are the consent's other fields. Giving the same consent again stores nothing more.
    """
    if speaker.is_minor and not guardian:
        raise RefusedError(_("A parent or guardian must agree too."), "guardian")
    speaker.save()
    return Consent.objects.get_or_create(
        speaker=speaker,
        version=details.pop("version", VERSION),
        guardian=guardian if speaker.is_minor else "",
        defaults={"witness": None if speaker.account == signed_in else signed_in, **details},
    )[0]
