"""Now and then a listener gets a valid clip with the wrong sentence. A yes shows inattention."""

import random
from collections.abc import Collection

from django.db.models import Exists, Max, OuterRef, Q
from django.db.models.functions import Length

from community.access import Actor
from recordings.models import Kind, Prompt, Segment, Spoken
from recordings.playback import own_to
from recordings.prompt_queue import offered
from speech.comparing import mismatch
from validation import queues
from validation.models import Check, Vote

# A newcomer's first few come sooner.
_FIRST, _FIRST_EVERY, _LATER_EVERY = 3, 10, 25
_PLAINLY_ANOTHER, _SENTENCES_TRIED = 0.5, 30


def _wrong_sentence(actor: Actor, said: str) -> Prompt | None:
    """One about as long, so that only listening tells them apart."""
    sentences = offered(actor.language).filter(kind=Kind.SENTENCE).annotate(length=Length("text"))
    alike = sentences.filter(length__gte=3 * len(said) // 4, length__lte=4 * len(said) // 3)
    drawn = alike.order_by("?")[:_SENTENCES_TRIED]
    return next((each for each in drawn if mismatch(each.text, said) > _PLAINLY_ANOTHER), None)


def _new(actor: Actor) -> Check | None:
    valid = queues.in_use(actor.language, ~own_to(actor)).filter(
        queues.new_to(actor.account),
        text_state=Segment.Text.READ,
        verdict=Segment.Verdict.ACCEPTED,
    )
    start = random.randint(0, Segment.with_retired.aggregate(last=Max("pk", default=0))["last"])
    segment = valid.filter(pk__gte=start).order_by("pk").first() or valid.order_by("pk").first()
    if segment and (shown := _wrong_sentence(actor, segment.recording.prompt_text)):
        return Check.objects.create(segment=segment, listener=actor.account, shown=shown)
    return None


def due(actor: Actor, coming: int, skipped: Collection[int]) -> list[Check]:
    """Return the checks that belong among so many more read clips."""
    is_read = Exists(Segment.objects.filter(pk=OuterRef("segment"), text_state=Segment.Text.READ))
    votes = Vote.objects.filter(is_read, voter=actor.account)
    clips, early = votes.count() + coming, _FIRST * _FIRST_EVERY
    owed = min(clips, early) // _FIRST_EVERY + max(clips - early, 0) // _LATER_EVERY
    own = Check.objects.filter(listener=actor.account, shown__language=actor.language)
    wanted = min(owed - own.exclude(yes=None).count(), 1 + coming // _FIRST_EVERY)
    if wanted <= 0:
        return []
    playable = queues.in_use(actor.language).filter(pk=OuterRef("segment"))
    waiting = list(own.filter(Exists(playable), ~Q(segment__in=skipped), yes=None)[:wanted])
    return waiting + list(filter(None, (_new(actor) for _ in range(wanted - len(waiting)))))


def disguised(check: Check) -> Segment:
    """Return the clip as the listener is to see it. It is never saved."""
    segment = check.segment
    segment.recording.prompt_text, segment.is_suspect = check.shown.text, False
    spoken = Spoken.objects.filter(prompt=check.shown).values_list("pk", flat=True).first()
    vars(segment)["spoken_id"] = spoken
    return segment
