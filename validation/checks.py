"""Now and then a listener gets a valid clip with the wrong sentence. A yes shows inattention."""

import random

from django.db.models import Count, Exists, F, OuterRef, Q, QuerySet
from django.db.models.functions import Length

from community import prepared
from community.access import Actor
from community.models import Membership
from recordings.models import Kind, Prompt, Segment, Spoken
from recordings.playback import own_to
from recordings.prompt_queue import offered
from speech.comparing import mismatch
from validation import queues
from validation.models import Check

# A newcomer's first few come sooner.
_FIRST, _FIRST_EVERY, _LATER_EVERY = 3, 10, 25
_PLAINLY_ANOTHER, _SENTENCES_TRIED = 0.5, 30


@prepared.rows
def _sentences_from(actor: Actor, key: str, shortest: int, longest: int) -> QuerySet[Prompt]:
    sentences = offered(actor.language).filter(kind=Kind.SENTENCE).annotate(length=Length("text"))
    alike = sentences.filter(length__gte=shortest, length__lte=longest, key__gte=key)
    return alike.order_by("key")[:_SENTENCES_TRIED]


def _wrong_sentence(actor: Actor, said: str) -> Prompt | None:
    """One about as long, so that only listening tells them apart. Keys are hashes."""
    lengths = 3 * len(said) // 4, 4 * len(said) // 3
    drawn = (
        e for key in (random.randbytes(4).hex(), "") for e in _sentences_from(actor, key, *lengths)
    )
    return next((each for each in drawn if mismatch(each.text, said) > _PLAINLY_ANOTHER), None)


@prepared.column
def _newest() -> QuerySet[Segment, int]:
    return Segment.with_retired.order_by("-pk").values_list("pk", flat=True)[:1]


@prepared.rows
def _valid_from(actor: Actor, start: int) -> QuerySet[Segment]:
    valid = queues.in_use(actor.language, ~own_to(actor)).filter(
        queues.new_to(actor.account),
        text_state=Segment.Text.READ,
        verdict=Segment.Verdict.ACCEPTED,
    )
    return valid.filter(pk__gte=start).order_by("pk")[:1]


def _new(actor: Actor) -> Check | None:
    for segment in _valid_from(actor, random.randint(0, *_newest())) or _valid_from(actor, 0):
        if shown := _wrong_sentence(actor, segment.recording.prompt_text):
            own = {"segment": segment, "listener": actor.account}
            return Check.objects.get_or_create(**own, defaults={"shown": shown})[0]
    return None


def _membership(actor: Actor) -> QuerySet[Membership]:
    return Membership.objects.filter(account=actor.account, language=actor.language)


@prepared.update
def count_vote(actor: Actor, change: int) -> prepared.Change:
    return _membership(actor), {"read_votes": F("read_votes") + change}


@prepared.column
def _read_votes(actor: Actor) -> QuerySet[Membership, int]:
    return _membership(actor).values_list("read_votes", flat=True)


def _own(actor: Actor) -> QuerySet[Check]:
    return Check.objects.filter(listener=actor.account, shown__language=actor.language)


@prepared.column
def _answered(actor: Actor) -> QuerySet[Check, int]:
    return _own(actor).values("listener").annotate(n=Count("yes")).values_list("n", flat=True)


@prepared.rows
def _waiting(actor: Actor, skipped: list[int]) -> QuerySet[Check]:
    playable = queues.in_use(actor.language).filter(pk=OuterRef("segment"))
    return _own(actor).filter(Exists(playable), ~Q(segment__in=skipped), yes=None)


def due(actor: Actor, coming: int, skipped: list[int]) -> list[Check]:
    """Return the checks that belong among so many more read clips."""
    clips, early = sum(_read_votes(actor)) + coming, _FIRST * _FIRST_EVERY
    owed = min(clips, early) // _FIRST_EVERY + max(clips - early, 0) // _LATER_EVERY
    wanted = min(owed - sum(_answered(actor)), 1 + coming // _FIRST_EVERY)
    if wanted <= 0:
        return []
    waiting = _waiting(actor, skipped)[:wanted]
    return waiting + list(filter(None, (_new(actor) for _ in range(wanted - len(waiting)))))


@prepared.update
def answer(actor: Actor, segment: Segment, yes: bool | None) -> prepared.Change:
    """Return 1 if the segment was this listener's check."""
    return Check.objects.filter(segment=segment, listener=actor.account), {"yes": yes}


def disguised(check: Check) -> Segment:
    """Return the clip as the listener is to see it. It is never saved."""
    segment = check.segment
    segment.recording.prompt_text, segment.is_suspect = check.shown.text, False
    spoken = Spoken.objects.filter(prompt=check.shown).values_list("pk", flat=True).first()
    vars(segment)["spoken_id"] = spoken
    return segment
