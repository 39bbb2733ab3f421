"""What a validator gets next."""

import random
from collections.abc import Collection
from datetime import timedelta

from django.db.models import Exists, F, OuterRef, Q, QuerySet
from django.utils import timezone

from community.access import Actor
from community.models import Language
from recordings.models import IN_USE, Kind, Recording, Segment
from recordings.playback import own_to
from validation.models import Transcript, Vote

HOLD = timedelta(minutes=20)
# Clips are drawn from this many, so that people who listen together do not all get the same ones.
_DRAWN_FROM = 100


def _in_use(language: Language, *conditions: Q) -> QuerySet[Segment]:
    # As a subquery, so that the database walks the queue's own index and stops early.
    recording = Recording.objects.filter(*conditions, pk=OuterRef("recording"), language=language)
    return Segment.objects.filter(Exists(recording.filter(state__in=IN_USE).exclude(mp3="")))


def awaiting_listeners(language: Language, *conditions: Q) -> QuerySet[Segment]:
    return _in_use(language, *conditions).filter(verdict=Segment.Verdict.OPEN)


def awaiting_text(language: Language, state: Segment.Text, *conditions: Q) -> QuerySet[Segment]:
    """Only cleared segments: writers are too few to spend on what may never be published."""
    return _in_use(language, *conditions).filter(text_state=state, verdict=Segment.Verdict.ACCEPTED)


def to_judge(actor: Actor, ties_only: bool = False) -> QuerySet[Segment]:
    """A tie needs no special power: whichever way one more vote goes, it decides the clip."""
    if ties_only:
        read = _in_use(actor.language, ~own_to(actor), Q(kind=Kind.SENTENCE))
        rejected = Recording.objects.filter(
            ~own_to(actor), language=actor.language, state=Recording.State.REJECTED
        )
        either = read | Segment.objects.filter(recording__in=rejected)
        segments = either.filter(up_votes=F("down_votes"), up_votes__gt=0)
    else:
        segments = awaiting_listeners(actor.language, ~own_to(actor))
    return segments.exclude(
        Exists(Vote.objects.filter(segment=OuterRef("pk"), voter=actor.account))
    )


def next_to_judge(
    actor: Actor,
    count: int,
    exclude: Collection[int] = (),
    ties_only: bool = False,
    by_ear: bool = False,
    keep: Collection[int] = (),
) -> QuerySet[Segment]:
    """Return those in `keep` that still wait, and others up to `count`. Answers need no reading."""
    waiting = to_judge(actor, ties_only).exclude(pk__in=exclude).order_by("pk")
    if by_ear:
        waiting = waiting.exclude(text_state=Segment.Text.READ)
    ids = waiting.values_list("pk", flat=True)
    kept = list(ids.filter(pk__in=keep)[:count]) if keep else []
    oldest, room = list(ids.exclude(pk__in=kept)[: max(count, _DRAWN_FROM)]), count - len(kept)
    start = random.randint(0, max(len(oldest) - room, 0))
    chosen = Segment.objects.filter(pk__in=kept + oldest[start : start + room])
    with_spoken = chosen.annotate(spoken_id=F("recording__prompt__spoken"))
    return with_spoken.select_related("recording").order_by("pk")


def hold_next_text(actor: Actor, exclude: Collection[int] = ()) -> Segment | None:
    """Hand out a text to review or, failing that, a segment to write, and keep it from others."""
    now = timezone.now()
    theirs = Transcript.objects.filter(
        segment=OuterRef("pk"), kind=Transcript.Kind.PROPOSED, author=actor.account
    )
    to_review = awaiting_text(actor.language, Segment.Text.PROPOSED, ~own_to(actor))
    to_write = awaiting_text(actor.language, Segment.Text.MISSING)
    held = Segment.objects.filter(held_by=actor.account)
    free = Q(held_until=None) | Q(held_until__lt=now) | Q(held_by=actor.account)
    for queue in (to_review.exclude(Exists(theirs)), to_write.exclude(drafted_with=""), to_write):
        available = queue.filter(free).exclude(pk__in=exclude)
        while segment := available.select_related("recording").order_by("pk").first():
            if available.filter(pk=segment.pk).update(held_by=actor.account, held_until=now + HOLD):
                held.exclude(pk=segment.pk).update(held_by=None, held_until=None)
                return segment
    held.update(held_by=None, held_until=None)
    return None
