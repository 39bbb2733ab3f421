"""A segment is one person's for a while, and comes back by itself if they leave it."""

from datetime import timedelta

from django.db.models import Q, QuerySet
from django.db.models.functions import Now
from django.utils.translation import gettext as _

from community import prepared
from community.access import Actor
from community.refusals import RefusedError
from recordings.models import Segment

# Each save renews it.
TO_WRITE = timedelta(minutes=20)
# For a batch of clips, which a phone may work through with no signal.
TO_LISTEN = timedelta(hours=1)
_FREE = {"held_by": None, "held_until": None}


def free_for(actor: Actor) -> Q:
    return Q(held_until=None) | Q(held_until__lt=Now()) | Q(held_by=actor.account)


@prepared.update
def take(actor: Actor, ids: list[int], *, time: timedelta) -> prepared.Change:
    """Hold those that nobody else does, and return how many they are."""
    free = Segment.objects.filter(free_for(actor), pk__in=ids)
    return free, {"held_by": actor.account, "held_until": Now() + time}


def require(actor: Actor, segment: Segment) -> None:
    if not take(actor, [segment.pk], time=TO_WRITE):
        raise RefusedError(_("Someone else is working on this part now."), "held", 409)


def _own(actor: Actor) -> QuerySet[Segment]:
    return Segment.objects.filter(held_by=actor.account)


@prepared.column
def among(actor: Actor, ids: list[int]) -> QuerySet[Segment, int]:
    return _own(actor).filter(pk__in=ids).values_list("pk", flat=True)


@prepared.update
def release(actor: Actor, segment_id: int) -> prepared.Change:
    return _own(actor).filter(pk=segment_id), _FREE


@prepared.update
def release_all(actor: Actor, but: list[int], *, verdict: str) -> prepared.Change:
    """Open segments are held to listen, and accepted ones to write."""
    return _own(actor).filter(verdict=verdict).exclude(pk__in=but), _FREE
