"""What a listener gets next."""

import random
from collections.abc import Collection, Iterator

from django.db import transaction
from django.db.models import F, Q, QuerySet

from community.access import Actor
from recordings.models import Kind, Recording, Segment
from recordings.playback import own_to
from validation import checks, holds, queues


def to_judge(actor: Actor, ties_only: bool = False) -> QuerySet[Segment]:
    """A tie needs no special power: whichever way one more vote goes, it decides the clip."""
    if ties_only:
        read = queues.in_use(actor.language, ~own_to(actor), Q(kind=Kind.SENTENCE))
        rejected = Recording.objects.filter(
            ~own_to(actor), language=actor.language, state=Recording.State.REJECTED
        )
        either = read | Segment.objects.filter(recording__in=rejected)
        segments = either.filter(up_votes=F("down_votes"), up_votes__gt=0)
    else:
        segments = queues.awaiting_listeners(actor.language, ~own_to(actor))
    return segments.filter(queues.new_to(actor.account))


def _by_urgency(waiting: QuerySet[Segment]) -> Iterator[QuerySet[Segment]]:
    """One vote from a decision first. Of the rest, last what the model takes for a misreading."""
    for suspect in ([False], [True]):
        alike = waiting.filter(is_suspect__in=suspect)
        yield alike.filter(up_votes__gt=0).order_by("up_votes", "down_votes", "pk")
        yield alike.filter(up_votes=0, down_votes__gt=0).order_by("down_votes", "pk")
    for suspect in ([False], [True]):
        yield waiting.filter(is_suspect__in=suspect, up_votes=0, down_votes=0).order_by("pk")


def _shown(ids: list[int]) -> list[Segment]:
    segments = Segment.objects.annotate(spoken_id=F("recording__prompt__spoken"))
    found = segments.select_related("recording").in_bulk(ids)
    return [found[pk] for pk in ids if pk in found]


def _free(actor: Actor, by_ear: bool, ties_only: bool = False) -> QuerySet[Segment]:
    free = to_judge(actor, ties_only).filter(holds.free_for(actor))
    return free.exclude(text_state=Segment.Text.READ) if by_ear else free


def _most_urgent(waiting: QuerySet[Segment], count: int) -> list[int]:
    ids: list[int] = []
    for sort in _by_urgency(waiting):
        ids += sort.values_list("pk", flat=True)[: count - len(ids)]
    return ids


def first_free(actor: Actor, by_ear: bool) -> list[Segment]:
    """It holds nothing, since a phone also fetches the page only to keep it."""
    return _shown(_most_urgent(_free(actor, by_ear), 1))


@transaction.atomic
def hold_next(
    actor: Actor,
    count: int,
    exclude: Collection[int] = (),
    ties_only: bool = False,
    by_ear: bool = False,
    keep: Collection[int] = (),
) -> list[Segment]:
    """Return those in `keep` that still wait, and others up to `count`. Answers need no reading."""
    waiting = _free(actor, by_ear, ties_only).exclude(pk__in=exclude)
    holds.release(actor, Segment.objects.filter(verdict=Segment.Verdict.OPEN))
    still = set(waiting.filter(pk__in=keep).values_list("pk", flat=True))
    held, wanted = list[int](), [pk for pk in dict.fromkeys(keep) if pk in still][:count]
    # Whoever asks at the same instant may take some of them first.
    while wanted := wanted or _most_urgent(waiting.exclude(pk__in=held), count - len(held)):
        holds.take(actor, chosen := Segment.objects.filter(pk__in=wanted), holds.TO_LISTEN)
        own = set(chosen.filter(held_by=actor.account).values_list("pk", flat=True))
        held, wanted = held + [pk for pk in wanted if pk in own], []
    clips = _shown(held)
    read = sum(each.text_state == Segment.Text.READ for each in clips)
    if read and not ties_only:
        for check in checks.due(actor, read, exclude):
            clips.insert(random.randrange(len(clips)), checks.disguised(check))
    return clips
