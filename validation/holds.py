"""A segment is one person's for a while, and comes back by itself if they leave it."""

from datetime import timedelta

from django.db.models import Q, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from community.access import Actor
from community.refusals import RefusedError
from recordings.models import Segment

# Each save renews it.
TO_WRITE = timedelta(minutes=20)
# For a batch of clips, which a phone may work through with no signal.
TO_LISTEN = timedelta(hours=1)


def free_for(actor: Actor) -> Q:
    return Q(held_until=None) | Q(held_until__lt=timezone.now()) | Q(held_by=actor.account)


def take(actor: Actor, segments: QuerySet[Segment], time: timedelta) -> int:
    """Hold those that nobody else does, and return how many they are."""
    free = segments.filter(free_for(actor))
    return free.update(held_by=actor.account, held_until=timezone.now() + time)


def require(actor: Actor, segment: Segment) -> None:
    if not take(actor, Segment.objects.filter(pk=segment.pk), TO_WRITE):
        raise RefusedError(_("Someone else is working on this part now."), "held", 409)


def release(actor: Actor, segments: QuerySet[Segment]) -> None:
    segments.filter(held_by=actor.account).update(held_by=None, held_until=None)
