"""Marking the spans of an answer that no release may hold, in sound or in text."""

from django.db import transaction
from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from django.utils.translation import gettext as _

from community.access import Actor
from community.refusals import RefusedError
from recordings import silencing
from recordings.models import Kind, PrivateSpan, Segment
from speech.marks import PRIVATE
from validation import verdicts

SHORTEST_MS = 100


def spans_in(segment: Segment) -> QuerySet[PrivateSpan]:
    spans = PrivateSpan.objects.filter(recording=segment.recording_id).order_by("start_ms")
    return spans.filter(start_ms__lt=segment.end_ms, end_ms__gt=segment.start_ms)


def require_marks(segment: Segment, text: str) -> None:
    """A silenced name must not stay in the text, nor one that left the text in the sound."""
    numbers = {"spans": spans_in(segment).count(), "marks": text.count(PRIVATE)}
    if numbers["spans"] != numbers["marks"]:
        message = _(
            "Private stretches in the sound: %(spans)d. [private] in the text: %(marks)d."
            " Each stretch needs one [private] in place of its words."
        )
        raise RefusedError(message % numbers, "private_marks")


def _reopen(segment: Segment) -> None:
    """No text is released until a person has made it agree with the spans."""
    segments = segment.recording.segments
    segments.filter(text_state=Segment.Text.WHOLE).update(text_state=Segment.Text.MISSING)
    gold = segments.filter(pk=segment.pk, text_state=Segment.Text.GOLD)
    gold.update(text_state=Segment.Text.PROPOSED)
    silencing.note_change(segment.recording)


@transaction.atomic
def mark(actor: Actor, segment_id: int, start_ms: int, end_ms: int) -> Segment:
    """Spans that overlap become one. It needs no hold: nothing may delay it."""
    segment = verdicts.locked_segment(actor, segment_id)
    verdicts.require_workable(actor, segment.recording)
    if segment.recording.kind != Kind.QUESTION:
        raise RefusedError(_("Only part of an answer can be made private."), "not_an_answer", 409)
    if segment.text_state == Segment.Text.RETIRED:
        raise RefusedError(_("Someone else has changed this part meanwhile."), "already_done", 409)
    start_ms, end_ms = max(start_ms, segment.start_ms), min(end_ms, segment.end_ms)
    if end_ms - start_ms < SHORTEST_MS:
        raise RefusedError(_("Choose a longer stretch of this part."), "too_short")
    touched = spans_in(segment).filter(start_ms__lt=end_ms, end_ms__gt=start_ms)
    if touched.filter(start_ms__lte=start_ms, end_ms__gte=end_ms).exists():
        return segment
    # What another person has silenced must not become the actor's to undo.
    is_own = all(each.marked_by_id == actor.account.pk for each in touched)
    edges = [start_ms, end_ms, *(ms for each in touched for ms in (each.start_ms, each.end_ms))]
    touched.delete()
    segment.recording.private_spans.create(
        start_ms=min(edges), end_ms=max(edges), marked_by=actor.account if is_own else None
    )
    _reopen(segment)
    return segment


@transaction.atomic
def unmark(actor: Actor, segment_id: int, span_id: int) -> Segment:
    segment = verdicts.locked_segment(actor, segment_id)
    verdicts.require_workable(actor, segment.recording)
    span = get_object_or_404(spans_in(segment), pk=span_id)
    if span.marked_by_id != actor.account.pk and not actor.is_coordinator:
        message = _("Only whoever marked it, or a coordinator, can make it public again.")
        raise RefusedError(message, "not_yours", 403)
    span.delete()
    _reopen(segment.recording.segments.get(start_ms__lte=span.start_ms, end_ms__gt=span.start_ms))
    return segment
