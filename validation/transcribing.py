"""One person writes a segment's text, and another makes it gold."""

from typing import Any

from django.db import transaction
from django.shortcuts import get_object_or_404
from django.utils.translation import gettext as _

from community.access import Actor
from community.refusals import RefusedError
from recordings.models import Segment
from speech import marks
from speech.spelling import tidy
from validation import holds, privacy, verdicts
from validation.models import Transcript, Unsent

# Thirty seconds of the fastest speech is about 900 characters.
LONGEST_TEXT = 2000

Kind = Transcript.Kind


def stored_form(text: str) -> str:
    return marks.standard(tidy(text))


def current(segment: Segment) -> Transcript | None:
    """Return the latest revision by a person."""
    return segment.transcripts.exclude(kind=Kind.SILVER).order_by("pk").last()


def may_review(actor: Actor, segment: Segment) -> bool:
    proposal = segment.transcripts.filter(kind=Kind.PROPOSED).order_by("pk").last()
    is_writer = proposal and proposal.author_id == actor.account.pk
    return not (is_writer or verdicts.is_own(actor, segment.recording))


def is_untouched(actor: Actor, text: str, seen: Transcript | None) -> bool:
    forms = [seen.text if seen else ""]
    if seen and seen.kind == Kind.SILVER:
        forms.append(actor.language.convention().respell(seen.text))
    return stored_form(text) in map(stored_form, forms)


def require_unchanged(segment: Segment, seen: Transcript | None) -> None:
    """Refuse work on a text that someone else has changed meanwhile."""
    if segment.text_state == Segment.Text.WHOLE:
        message = _("This answer was imported with one text for all its parts.")
        raise RefusedError(message, "whole", 409)
    now = current(segment)
    if segment.text_state in (Segment.Text.READ, Segment.Text.RETIRED) or (now and now != seen):
        raise RefusedError(_("Someone else has changed this part meanwhile."), "already_done", 409)


def seen_revision(segment: Segment, revision_id: int | None) -> Transcript | None:
    return get_object_or_404(segment.transcripts, pk=revision_id) if revision_id else None


def _add_revision(
    actor: Actor, segment: Segment, kind: Kind, text: str, seen: Transcript | None
) -> Transcript:
    text = stored_form(text)
    if not any(map(str.isalnum, text)):
        raise RefusedError(_("Write what you hear. If nobody speaks, write [noise]."), "empty")
    if len(text) > LONGEST_TEXT:
        message = _("A part can have %(most)d characters at most.") % {"most": LONGEST_TEXT}
        raise RefusedError(message, "too_long")
    fields = {"kind": kind, "author": actor.account, "text": text, "based_on": seen}
    if retried := segment.transcripts.filter(**fields).first():
        return retried
    verdicts.require_workable(actor, segment.recording)
    require_unchanged(segment, seen)
    privacy.require_marks(segment, text)
    if seen and seen.text == text and segment.text_state in (kind, Segment.Text.GOLD):
        holds.release(actor, segment.pk)
        return seen
    holds.require(actor, segment)
    segment.text_state, segment.held_by, segment.held_until = kind.value, None, None
    segment.save(update_fields=["text_state", "held_by", "held_until"])
    segment.unsent.all().delete()
    is_from_draft = bool(seen and (seen.kind == Kind.SILVER or seen.is_from_draft))
    return segment.transcripts.create(**fields, is_from_draft=is_from_draft)


@transaction.atomic
def propose(actor: Actor, segment_id: int, text: str, seen_id: int | None = None) -> Transcript:
    """Store a person's text, and which draft or earlier text they saw while they wrote it."""
    segment = verdicts.locked_segment(actor, segment_id)
    return _add_revision(actor, segment, Kind.PROPOSED, text, seen_revision(segment, seen_id))


@transaction.atomic
def review(actor: Actor, revision_id: int, text: str) -> Transcript:
    """Make another person's text gold, as it is or edited."""
    seen = get_object_or_404(Transcript.objects.exclude(kind=Kind.SILVER), pk=revision_id)
    segment = verdicts.locked_segment(actor, seen.segment_id)
    verdicts.require_impartial(actor, segment.recording)
    if not may_review(actor, segment):
        raise RefusedError(_("Someone else must review what you wrote."), "own_text", 403)
    return _add_revision(actor, segment, Kind.GOLD, text, seen)


@transaction.atomic
def save_unsent(actor: Actor, segment_id: int, text: str, seen_id: int | None) -> Segment:
    """Keep a text as far as it is typed, and the segment for its writer."""
    segment = verdicts.locked_segment(actor, segment_id)
    verdicts.require_workable(actor, segment.recording)
    require_unchanged(segment, seen := seen_revision(segment, seen_id))
    holds.require(actor, segment)
    own: dict[str, Any] = {"segment": segment, "author": actor.account}
    if is_untouched(actor, text, seen):
        Unsent.objects.filter(**own).delete()
    else:
        Unsent.objects.update_or_create(**own, defaults={"text": text, "based_on": seen})
    return segment
