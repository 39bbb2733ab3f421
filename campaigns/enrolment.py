"""Joining a campaign, and a coordinator's decision on who takes part."""

from collections.abc import Collection
from typing import Any

from django.db import transaction
from django.utils.translation import gettext as _

from campaigns import access
from campaigns.models import Campaign, Participant, needs_validator
from community import audit
from community.access import Actor
from community.models import Account, Role, Speaker
from community.refusals import RefusedError
from community.roles import set_role

State = Participant.State


def log(actor: Actor, action: audit.Action, person: Participant | None, detail: str) -> None:
    account, speaker = (person.account, person.speaker_id) if person else (None, None)
    audit.log(actor, action, account, detail, speaker_id=speaker)


@transaction.atomic
def join(actor: Actor, campaign: Campaign, speaker: Speaker | None, **details: object) -> None:
    """Register the actor or someone in their care, or change what they said before."""
    who: dict[str, Any] = {"account": None if speaker else actor.account, "speaker": speaker}
    if campaign.has_ended and not campaign.participants.filter(**who).exists():
        raise RefusedError(_("This campaign has ended."), "ended", 409)
    campaign.participants.update_or_create(defaults=details, **who)


@transaction.atomic
def decide(actor: Actor, campaign: Campaign, ids: Collection[int], confirms: bool) -> int:
    """Return how many it changed."""
    state = State.CONFIRMED if confirms else State.DECLINED
    chosen = access.locked(actor, campaign).participants.filter(pk__in=ids).exclude(state=state)
    action = audit.Action.CONFIRMED if confirms else audit.Action.DECLINED
    for person in chosen.select_related("account"):
        log(actor, action, person, campaign.name)
    return chosen.update(state=state)


def lacking_role(campaign: Campaign) -> dict[int, int]:
    """Return the accounts of the confirmed who chose to listen or write, and may not yet."""
    validators = campaign.language.memberships.filter(role__gte=Role.VALIDATOR).values("account")
    others = campaign.participants.filter(state=State.CONFIRMED).exclude(account__in=validators)
    rows = others.values_list("pk", "account", "skills")
    return {pk: account for pk, account, skills in rows if account and needs_validator(skills)}


@transaction.atomic
def name_validators(actor: Actor, campaign: Campaign, ids: Collection[int]) -> int:
    """It is apart from confirming, because validators hear what is not yet published."""
    lacking = lacking_role(access.locked(actor, campaign))
    accounts = Account.objects.filter(pk__in=[lacking[pk] for pk in ids if pk in lacking])
    for account in accounts:
        set_role(actor, account, Role.VALIDATOR)
    return len(accounts)


def without_way_in(campaign: Campaign, ids: Collection[int]) -> list[tuple[str, Account]]:
    """A new card would sign out someone who has one, and is no use to someone with a password."""
    chosen = campaign.participants.filter(pk__in=ids).select_related("account").order_by("name")
    return [
        (each.name, each.account)
        for each in chosen
        if each.account and not (each.account.has_card or each.account.has_usable_password())
    ]
