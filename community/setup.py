"""The one-time link that creates the first coordinator."""

import secrets

from django.db.models import QuerySet

from community.models import Account, Language, Role, SetupLink
from community.roles import has_coordinator


def issue_token(language: Language) -> str | None:
    """Return a new token, which replaces any earlier one, while there is no coordinator."""
    SetupLink.objects.filter(language=language).delete()
    if has_coordinator(language):
        return None
    return SetupLink.objects.create(language=language, token=secrets.token_urlsafe(24)).token


def links(language: Language, token: str) -> QuerySet[SetupLink]:
    return SetupLink.objects.filter(language=language, token=token)


def redeem(language: Language, token: str, account: Account) -> None:
    """Make `account` the coordinator, unless someone else used the link first."""
    if links(language, token).delete()[0]:
        language.memberships.update_or_create(account=account, defaults={"role": Role.COORDINATOR})
