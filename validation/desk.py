"""What a writer sees of a segment: a text to start from, its words, and its neighbours."""

from dataclasses import asdict, dataclass
from typing import Any

from django.db import transaction
from django.db.models import Q
from django.shortcuts import get_object_or_404

from community.access import Actor
from recordings.models import Segment
from speech import comparing, marks
from validation import drafts, holds, privacy, transcribing, verdicts
from validation.models import Transcript, respelled_words
from validation.vocabulary import lexicon_of

_UNSURE_BELOW = 0.45


@dataclass(frozen=True)
class Start:
    """`seen` is the draft or the person's text that `text` comes from."""

    text: str
    seen: Transcript | None


def start_of(actor: Actor, segment: Segment) -> Start:
    """A writer takes over what someone abandoned. A reviewer must see the text as it was sent."""
    current = transcribing.current(segment)
    unsent = segment.unsent.select_related("based_on").order_by("saved_at")
    if current:
        typed = unsent.filter(author=actor.account, based_on=current).last()
    else:
        if drafts.is_held_out(segment):
            unsent = unsent.filter(based_on=None)
        typed = unsent.filter(author=actor.account).last() or unsent.exclude(text="").last()
    if typed:
        return Start(typed.text, typed.based_on)
    seen = current or drafts.to_show(segment)
    return Start(seen.text if seen else "", seen)


def words_of(segment: Segment, text: str) -> list[dict[str, Any]]:
    """Places count UTF-16 units, as a browser does. Of a hidden draft, only the times are used."""
    lexicon, draft = lexicon_of(segment.recording.language), drafts.latest(segment)
    heard = respelled_words(draft.words, lexicon.convention) if draft else []
    is_blind = drafts.is_held_out(segment)

    def places(start: int, end: int) -> dict[str, int]:
        first, last = (len(text[:at].encode("utf-16-le")) // 2 for at in (start, end))
        return {"start": first, "end": last}

    found = []
    for word, times, opinion in zip(
        marks.words(text), comparing.timed(text, heard), lexicon.opinions(text), strict=True
    ):
        sure = times.pop("confidence", None)
        is_unsure = not is_blind and sure is not None and sure < _UNSURE_BELOW
        corrections = [asdict(each) | places(each.start, each.end) for each in opinion.corrections]
        doubts = {"is_doubtful": opinion.is_doubtful or is_unsure, "corrections": corrections}
        found.append(places(*word.span()) | times | doubts)
    return found


def changes_in(revision: Transcript) -> list[tuple[str, str]]:
    """Return what its writer changed in the draft or the text that they saw."""
    if (before := revision.based_on) is None or before.segment_id != revision.segment_id:
        return []
    text = before.text
    if before.kind == Transcript.Kind.SILVER:
        text = revision.segment.recording.language.convention().respell(text)
    return list(comparing.changes(text, revision.text))


def _neighbour(segment: Segment, beside: Q) -> dict[str, Any] | None:
    if (other := segment.recording.segments.filter(beside).first()) is None:
        return None
    shown = transcribing.current(other) or drafts.to_show(other)
    return {"id": other.pk, "text": shown.text if shown else ""}


@transaction.atomic
def opened(actor: Actor, segment_id: int) -> Segment:
    """Open any segment of an answer. If someone else holds it, it can still be made private."""
    segment = verdicts.locked_segment(actor, segment_id)
    verdicts.require_workable(actor, segment.recording)
    answers = segment.recording.segments.exclude(text_state=Segment.Text.READ)
    segment = get_object_or_404(
        answers, start_ms__lte=segment.start_ms, end_ms__gt=segment.start_ms
    )
    holds.take(actor, [segment.pk], time=holds.TO_WRITE)
    return segment


def task(actor: Actor, segment: Segment) -> dict[str, Any]:
    start, segments = start_of(actor, segment), segment.recording.segments
    is_written = bool(start.seen and start.seen.kind != Transcript.Kind.SILVER)
    return {
        "segment": segment,
        "number": segments.filter(start_ms__lte=segment.start_ms).count(),
        "of": segments.count(),
        "text": start.text,
        "seen": start.seen,
        "is_review": is_written and transcribing.may_review(actor, segment),
        "changes": changes_in(start.seen) if start.seen and is_written else [],
        "private": privacy.spans_in(segment),
        "before": _neighbour(segment, Q(end_ms=segment.start_ms)),
        "after": _neighbour(segment, Q(start_ms=segment.end_ms)),
    }
