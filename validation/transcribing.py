"""One person writes a segment's text, and another makes it gold."""

from django.db import transaction
from django.shortcuts import get_object_or_404
from django.utils.translation import gettext as _

from community.access import Actor
from community.refusals import RefusedError
from recordings.models import Segment
from speech.spelling import tidy
from validation import verdicts
from validation.models import Transcript

# Thirty seconds of the fastest speech is about 900 characters.
LONGEST_TEXT = 2000


def _add_revision(
    actor: Actor, segment: Segment, kind: Transcript.Kind, text: str, seen: Transcript | None
) -> Transcript:
    text = tidy(text)
    if not any(map(str.isalnum, text)):
        raise RefusedError(_("Write what you hear. If nobody speaks, write [noise]."), "empty")
    if retried := segment.transcripts.filter(kind=kind, author=actor.account, text=text).first():
        return retried
    verdicts.require_in_use(segment.recording)
    before = Segment.Text.PROPOSED if kind == Transcript.Kind.GOLD else Segment.Text.MISSING
    if segment.text_state != before:
        raise RefusedError(_("This part has been done already."), "already_done", 409)
    segment.text_state, segment.held_by, segment.held_until = kind.value, None, None
    segment.save(update_fields=["text_state", "held_by", "held_until"])
    return segment.transcripts.create(kind=kind, text=text, author=actor.account, based_on=seen)


@transaction.atomic
def propose(actor: Actor, segment_id: int, text: str, draft_id: int | None = None) -> Transcript:
    """Store a person's text, and which draft they saw while they wrote it."""
    segment = verdicts.locked_segment(actor, segment_id)
    drafts = segment.transcripts.filter(kind=Transcript.Kind.SILVER)
    draft = get_object_or_404(drafts, pk=draft_id) if draft_id else None
    return _add_revision(actor, segment, Transcript.Kind.PROPOSED, text, draft)


@transaction.atomic
def review(actor: Actor, proposal_id: int, text: str) -> Transcript:
    """Make another person's text gold, as it is or edited."""
    proposal = get_object_or_404(Transcript, pk=proposal_id, kind=Transcript.Kind.PROPOSED)
    segment = verdicts.locked_segment(actor, proposal.segment_id)
    verdicts.require_impartial(actor, segment.recording)
    if proposal.author_id == actor.account.pk:
        raise RefusedError(_("Someone else must review what you wrote."), "own_text", 403)
    return _add_revision(actor, segment, Transcript.Kind.GOLD, text, proposal)
