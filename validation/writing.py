"""What a writer gets next."""

from collections import Counter
from collections.abc import Collection, Iterator
from typing import Any

from django.db.models import Exists, F, OuterRef, QuerySet, Subquery, Sum

from community import caching
from community.access import Actor
from community.models import Age, Language, Speaker
from recordings.models import Recording, Segment
from recordings.playback import own_to
from validation import holds, queues
from validation.models import Transcript

_WRITTEN = [Segment.Text.PROPOSED, Segment.Text.GOLD, Segment.Text.WHOLE]
_GENERATIONS = {age: 1 + (rank > 1) + (rank > 3) for rank, age in enumerate(Age.values)}
# A voice with this much text is half as new as one with none.
_HALF_KNOWN_MS = 5 * 60_000
_VOICES_COMPARED, _SEGMENTS_OF_EACH = 5, 40
# The answers that these belong to are finished before another is begun.
_LATEST_TEXTS = 300


def _needs(language: Language) -> dict[str, int]:
    """Score from 0 to 300 how much the written corpus lacks each voice, its gender and its age."""
    answers = Segment.objects.filter(
        recording__language=language, text_state__in=[*_WRITTEN, Segment.Text.MISSING]
    )
    rows = answers.values_list("recording__speaker", "text_state")
    written, waiting = Counter[int](), set()
    for speaker, state, ms in rows.annotate(ms=Sum(F("end_ms") - F("start_ms"))):
        written[speaker] += ms * (state in _WRITTEN)
        waiting |= {speaker} if state == Segment.Text.MISSING else set()
    people = Speaker.objects.values_list("pk", "gender", "age")
    traits = {pk: (gender, _GENERATIONS.get(age)) for pk, gender, age in people if pk in written}
    of_trait = Counter[Any]()
    for pk, own in traits.items():
        of_trait.update(dict.fromkeys(own, written[pk]))

    def need(pk: int) -> float:
        shares = (of_trait[each] / (written.total() or 1) if each else 0.5 for each in traits[pk])
        return _HALF_KNOWN_MS / (_HALF_KNOWN_MS + written[pk]) + sum(1 - each for each in shares)

    return {str(pk): round(100 * need(pk)) for pk in waiting & traits.keys()}


def _most_wanted(language: Language, free: QuerySet[Segment]) -> QuerySet[Segment]:
    """Of the voices that are lacking most, take the answer highest in need and difficulty."""
    needs = caching.totals(f"needs-{language.code}", lambda: _needs(language))
    drafts = Transcript.objects.filter(segment=OuterRef("pk"), kind=Transcript.Kind.SILVER)
    sure = Subquery(drafts.order_by("-pk").values("confidence")[:1])
    scored: list[tuple[float, int]] = []
    compared = 0
    for speaker in sorted(needs, key=needs.__getitem__, reverse=True):
        answers = Recording.objects.filter(speaker=int(speaker))
        # By id, so that the database starts from the speaker and not from the whole queue.
        own = Segment.with_retired.filter(recording__in=answers).values("pk")
        rows = free.filter(pk__in=own).annotate(sure=sure).order_by("pk")
        found = rows.values_list("recording", "sure")[:_SEGMENTS_OF_EACH]
        # With no draft yet, waiting a little may save the writer most of the typing.
        scored += [(needs[speaker] / 100 - (2 if s is None else s), -pk) for pk, s in found]
        if (compared := compared + bool(found)) == _VOICES_COMPARED:
            break
    return free.filter(recording=-max(scored)[1]) if scored else free.none()


def _oldest_answer(queue: QuerySet[Segment]) -> QuerySet[Segment]:
    return queue.filter(recording=Subquery(queue.order_by("pk").values("recording")[:1]))


def _by_urgency(
    actor: Actor, exclude: Collection[int], after: int | None
) -> Iterator[QuerySet[Segment]]:
    proposals = Transcript.objects.filter(segment=OuterRef("pk"), kind=Transcript.Kind.PROPOSED)
    to_review, to_write = (
        queue.filter(holds.free_for(actor)).exclude(pk__in=exclude)
        for queue in (
            queues.awaiting_text(actor.language, Segment.Text.PROPOSED, ~own_to(actor)),
            queues.awaiting_text(actor.language, Segment.Text.MISSING),
        )
    )
    to_review = to_review.exclude(Exists(proposals.filter(author=actor.account)))
    for either in (to_review, to_write):
        yield either.filter(held_by=actor.account, held_until__isnull=False)
    if last := Segment.with_retired.filter(pk=after or 0).first():
        for either in (to_review, to_write):
            yield either.filter(recording=last.recording_id, end_ms__gt=last.start_ms)
    yield _oldest_answer(to_review)
    lately = Transcript.objects.exclude(kind=Transcript.Kind.SILVER).order_by("-pk")[:_LATEST_TEXTS]
    begun = Segment.with_retired.filter(pk__in=lately.values("segment")).values("recording")
    yield to_write.filter(pk__in=Segment.with_retired.filter(recording__in=begun).values("pk"))
    yield _most_wanted(actor.language, to_write)
    yield _oldest_answer(to_write)


def hold_next(
    actor: Actor, exclude: Collection[int] = (), after: int | None = None
) -> Segment | None:
    """Hand out the rest of the answer that `after` is in, a review, or a segment to write."""
    for queue in _by_urgency(actor, exclude, after):
        while segment := queue.order_by("recording", "start_ms").first():
            is_held = holds.take(actor, [segment.pk], time=holds.TO_WRITE)
            if is_held and queue.filter(pk=segment.pk).exists():
                holds.release_all(actor, [segment.pk], verdict=Segment.Verdict.ACCEPTED)
                return segment
    holds.release_all(actor, [], verdict=Segment.Verdict.ACCEPTED)
    return None
