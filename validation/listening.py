"""What a listener gets next."""

import random
from collections.abc import Collection

from django.db.models import F, Q, QuerySet

from community import prepared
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


# One vote from a decision first. Of the rest, last what the model takes for a misreading.
_LIKED, _DISLIKED, _UNHEARD = (
    Q(up_votes__gt=0),
    Q(up_votes=0, down_votes__gt=0),
    Q(up_votes=0, down_votes=0),
)
_BY_URGENCY = [
    *((votes, suspect) for suspect in (False, True) for votes in (_LIKED, _DISLIKED)),
    *((_UNHEARD, suspect) for suspect in (False, True)),
]


def _free(
    actor: Actor, exclude: list[int], by_ear: bool, ties_only: bool
) -> QuerySet[Segment, int]:
    free = to_judge(actor, ties_only).filter(holds.free_for(actor)).exclude(pk__in=exclude)
    free = free.exclude(text_state=Segment.Text.READ) if by_ear else free
    return free.values_list("pk", flat=True)


@prepared.column
def _still_free(
    actor: Actor, exclude: list[int], ids: list[int], **kind: bool
) -> QuerySet[Segment, int]:
    return _free(actor, exclude, **kind).filter(pk__in=ids)


@prepared.column
def _of_urgency(
    actor: Actor, exclude: list[int], *, rank: int, count: int, **kind: bool
) -> QuerySet[Segment, int]:
    votes, is_suspect = _BY_URGENCY[rank]
    alike = _free(actor, exclude, **kind).filter(votes, is_suspect__in=[is_suspect])
    return alike.order_by("up_votes", "down_votes", "pk")[:count]


def _most_urgent(actor: Actor, exclude: list[int], count: int, **kind: bool) -> list[int]:
    ids: list[int] = []
    for rank in range(len(_BY_URGENCY)):
        if len(ids) < count:
            ids += _of_urgency(actor, exclude, rank=rank, count=count, **kind)
    return ids[:count]


@prepared.rows
def _segments(ids: list[int]) -> QuerySet[Segment]:
    return Segment.objects.annotate(spoken_id=F("recording__prompt__spoken")).filter(pk__in=ids)


@prepared.rows
def _recordings(ids: list[int]) -> QuerySet[Recording]:
    return Recording.objects.filter(pk__in=ids).only("uuid", "kind", "prompt_text")


def _shown(ids: list[int]) -> list[Segment]:
    segments = sorted(_segments(ids), key=lambda each: ids.index(each.pk))
    recordings = {each.pk: each for each in _recordings([each.recording_id for each in segments])}
    shown = [each for each in segments if each.recording_id in recordings]
    for segment in shown:
        segment.recording = recordings[segment.recording_id]
    return shown


def first_free(actor: Actor, by_ear: bool) -> list[Segment]:
    """It holds nothing, since a phone also fetches the page only to keep it."""
    return _shown(_most_urgent(actor, [], 1, by_ear=by_ear, ties_only=False))


def hold_next(
    actor: Actor,
    count: int,
    exclude: Collection[int] = (),
    ties_only: bool = False,
    by_ear: bool = False,
    keep: Collection[int] = (),
) -> list[Segment]:
    """Return those in `keep` that still wait, and others up to `count`. Answers need no reading."""
    kind = {"by_ear": by_ear, "ties_only": ties_only}
    holds.release_all(actor, [], verdict=Segment.Verdict.OPEN)
    still = _still_free(actor, [*exclude], [*keep], **kind)
    held, wanted = list[int](), [pk for pk in dict.fromkeys(keep) if pk in still][:count]
    # Whoever asks at the same instant may take some of them first.
    while wanted := wanted or _most_urgent(actor, [*exclude, *held], count - len(held), **kind):
        holds.take(actor, wanted, time=holds.TO_LISTEN)
        own = holds.among(actor, wanted)
        held, wanted = held + [pk for pk in wanted if pk in own], []
    clips = _shown(held)
    read = sum(each.text_state == Segment.Text.READ for each in clips)
    if read and not ties_only:
        for check in checks.due(actor, read, [*exclude]):
            clips.insert(random.randrange(len(clips)), checks.disguised(check))
    return clips
