"""Split a segment, or merge it with the next. The old ones retire with their revisions."""

from typing import Any

from django.db import transaction
from django.utils.translation import gettext as _

from community.access import Actor
from community.refusals import RefusedError
from recordings.models import Segment
from speech.comparing import carried_over
from speech.pauses import LONGEST_PIECE_MS
from validation import desk, drafts, holds, privacy, transcribing
from validation.models import Transcript, Unsent, mean_confidence

SHORTEST_MS = 500


def _require_open(actor: Actor, segment: Segment) -> None:
    is_unfinished = segment.text_state in (Segment.Text.MISSING, Segment.Text.PROPOSED)
    if not is_unfinished or segment.verdict != Segment.Verdict.ACCEPTED:
        message = _("Only parts that wait for their text or its review can be split or joined.")
        raise RefusedError(message, "not_open", 409)
    holds.require(actor, segment)


def _successor(parents: list[Segment], start_ms: int, end_ms: int) -> Segment:
    """It gets the words of its parents' drafts that lie within it."""
    heard = [draft for each in parents if (draft := drafts.latest(each))]
    is_drafted = len(heard) == len(parents) and len({each.model for each in heard}) == 1
    segment = Segment.objects.create(
        recording=parents[0].recording,
        start_ms=start_ms,
        end_ms=end_ms,
        up_votes=min(each.up_votes for each in parents),
        down_votes=max(each.down_votes for each in parents),
        verdict=Segment.Verdict.ACCEPTED,
        text_state=parents[0].text_state,
        drafted_with=parents[0].drafted_with if is_drafted else "",
    )
    if heard:
        words = [
            word
            for draft in heard
            for word in draft.words
            if 2 * start_ms <= word["start_ms"] + word["end_ms"] < 2 * end_ms
        ]
        segment.transcripts.create(
            kind=Transcript.Kind.SILVER,
            text=" ".join(word["text"] for word in words),
            model=heard[0].model,
            words=words,
            confidence=mean_confidence(words),
        )
    return segment


def _carry(
    actor: Actor, to: Segment, seen: list[Transcript | None], written: str, typed: str
) -> None:
    """Give a new segment the proposal under review, if any, and what the actor had typed."""
    known = [each for each in seen if each]
    based_on = drafts.latest(to) if known else None
    if to.text_state == Segment.Text.PROPOSED:
        fields: dict[str, Any] = {"kind": Transcript.Kind.PROPOSED, "based_on": known[0]}
        fields |= {"author": known[0].author, "is_imported": any(e.is_imported for e in known)}
        fields["is_from_draft"] = any(each.is_from_draft for each in known)
        based_on = to.transcripts.create(text=written.strip(), **fields)
    Unsent.objects.create(segment=to, author=actor.account, text=typed.strip(), based_on=based_on)


def _retire(*segments: Segment) -> None:
    Unsent.objects.filter(segment__in=segments).delete()
    old = Segment.objects.filter(pk__in=[each.pk for each in segments])
    old.update(text_state=Segment.Text.RETIRED, held_by=None, held_until=None)


@transaction.atomic
def split(
    actor: Actor, segment_id: int, at_ms: int, before: str, after: str, seen_id: int | None
) -> Segment:
    """`before` and `after` are the text as it is typed so far. Return the first half."""
    segment = transcribing.save_unsent(actor, segment_id, before + after, seen_id)
    _require_open(actor, segment)
    is_private = privacy.spans_in(segment).filter(start_ms__lt=at_ms, end_ms__gt=at_ms).exists()
    if is_private or not segment.start_ms + SHORTEST_MS <= at_ms <= segment.end_ms - SHORTEST_MS:
        message = _("Tap the sound where it should be cut: not at an end, nor where it is private.")
        raise RefusedError(message, "bad_cut")
    seen = transcribing.seen_revision(segment, seen_id)
    written = seen.text if seen else ""
    (cut,) = carried_over([len(before)], before + after, written)
    first = _successor([segment], segment.start_ms, at_ms)
    _carry(actor, first, [seen], written[:cut], before)
    _carry(actor, _successor([segment], at_ms, segment.end_ms), [seen], written[cut:], after)
    _retire(segment)
    holds.require(actor, first)
    return first


@transaction.atomic
def merge(actor: Actor, segment_id: int, text: str, seen_id: int | None) -> Segment:
    segment = transcribing.save_unsent(actor, segment_id, text, seen_id)
    following = segment.recording.segments.filter(start_ms=segment.end_ms).first()
    if following is None:
        raise RefusedError(_("This is the last part of the answer."), "last", 409)
    if following.end_ms - segment.start_ms > LONGEST_PIECE_MS:
        raise RefusedError(_("Together they would last over 30 s. Split one first."), "too_long")
    both = [segment, following]
    for each in both:
        _require_open(actor, each)
    if segment.text_state != following.text_state:
        message = _("One of the two parts has a text and the other has none yet.")
        raise RefusedError(message, "not_alike", 409)
    start = desk.start_of(actor, following)
    seen = [transcribing.seen_revision(segment, seen_id), start.seen]
    # The joined text has one author, so its other writer could approve it.
    if len({each.author_id for each in map(transcribing.current, both) if each}) > 1:
        message = _("Two people wrote these parts. Review them one by one.")
        raise RefusedError(message, "two_writers", 409)
    merged = _successor(both, segment.start_ms, following.end_ms)
    written = " ".join(each.text for each in seen if each)
    _carry(actor, merged, seen, written, f"{text.strip()} {start.text}")
    _retire(*both)
    holds.require(actor, merged)
    return merged
