"""A coordinator reaches the campaigns of their own language, and no other."""

from collections.abc import Callable
from typing import Any

from django.db.models import Q, QuerySet
from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import get_object_or_404
from django.utils import timezone

from campaigns.models import Campaign, Participant
from community.access import Actor, page_for
from community.models import Language, Role

View = Callable[..., HttpResponseBase]


def of_language(language: Language) -> QuerySet[Campaign]:
    return Campaign.objects.filter(language=language).select_related("language")


def upcoming(language: Language) -> Campaign | None:
    """Return the campaign that is under way, or else the next."""
    return next((e for e in of_language(language).order_by("starts_on") if not e.has_ended), None)


def own_places(actor: Actor) -> QuerySet[Participant]:
    """The actor's places in campaigns, and those of the people in their care."""
    own = Q(account=actor.account) | Q(speaker__carer=actor.account)
    return Participant.objects.filter(own, campaign__language=actor.language)


def locked(actor: Actor, campaign: Campaign) -> Campaign:
    """Return a campaign as it is now. Other coordinators wait for this transaction."""
    actor.require(Role.COORDINATOR)
    rows = of_language(actor.language).select_for_update(of=["self"])
    return get_object_or_404(rows, pk=campaign.pk)


def campaign_page(role: Role) -> Callable[[View], View]:
    """As `page_for`, with the campaign in place of its number, and dates in its time zone."""

    def decorate(view: View) -> View:
        def within(
            request: HttpRequest, actor: Actor, /, campaign: int, **more: Any
        ) -> HttpResponseBase:
            found = get_object_or_404(of_language(actor.language), pk=campaign)
            with timezone.override(found.zone):
                return view(request, actor, found, **more)

        return page_for(role)(within)

    return decorate
