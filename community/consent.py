"""A speaker's agreement to give their voice under CC0."""

from django.db import transaction
from django.utils import translation
from django.utils.translation import gettext as _

from community.models import Account, Consent, Speaker
from community.refusals import RefusedError

# Raise this when templates/community/consent_text.html changes its meaning: all are asked again.
VERSION = 1


def has_consented(speaker: Speaker) -> bool:
    consents = speaker.consents.filter(version=VERSION)
    return (consents.exclude(guardian="") if speaker.is_minor else consents).exists()


@transaction.atomic
def give_consent(speaker: Speaker, signed_in: Account, guardian: str = "") -> Consent:
    """Save a speaker with their consent. Whoever is signed in witnesses another person's."""
    if speaker.is_minor and not guardian:
        raise RefusedError(_("A parent or guardian must agree too."), "guardian")
    speaker.save()
    return Consent.objects.create(
        speaker=speaker,
        version=VERSION,
        shown_in=translation.get_language() or "",
        witness=None if speaker.account == signed_in else signed_in,
        guardian=guardian if speaker.is_minor else "",
    )
