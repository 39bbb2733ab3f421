"""How much one account or address may do. Anyone can sign up, so an account is not yet trusted."""

from datetime import timedelta
from typing import Any

from allauth.account.adapter import get_adapter
from django.core.cache import caches
from django.db.models import Count, QuerySet, Sum
from django.utils import timezone
from django.utils.translation import gettext as _
from rest_framework.request import Request
from rest_framework.throttling import SimpleRateThrottle

from community.access import Actor, actor_of
from community.refusals import RefusedError


class Throttle(SimpleRateThrottle):
    """By account, so that a classroom behind one address is sixty people. Each process counts."""

    cache, rate = caches["process"], "1200/min"

    def get_cache_key(self, request: Request, view: Any) -> str | None:
        if not request.user.is_authenticated:
            return f"address-{get_adapter().get_client_ip(request._request)}"
        actor = actor_of(request._request)
        return None if actor.is_validator else f"account-{actor.account.pk}"


def require_quota(actor: Actor, own: QuerySet[Any], since: str, most: int, **sums: int) -> None:
    """Refuse a volunteer who has made `most` rows in a day, or so much of some field.

    A phone keeps what gets a 429, and sends it later.
    """
    if actor.is_validator:
        return
    recent = own.filter(**{f"{since}__gt": timezone.now() - timedelta(days=1)})
    used = recent.aggregate(rows=Count("pk"), **{f"all_{e}": Sum(e, default=0) for e in sums})
    if used["rows"] >= most or any(used[f"all_{each}"] >= sums[each] for each in sums):
        message = _(
            "That is all that an account can send in a day. Nothing is lost: send it tomorrow."
        )
        raise RefusedError(message, "quota", 429)
