"""A validator's yes or no to a read clip, or to a segment of an answer."""

from django.db import transaction
from django.utils.translation import gettext as _

from community.access import Actor
from community.refusals import RefusedError
from recordings.models import Kind, Segment
from validation import verdicts
from validation.models import Reason, Vote
from validation.reports import report_recording


@transaction.atomic
def cast_vote(actor: Actor, segment_id: int, yes: bool, reason: str = Reason.OTHER) -> Segment:
    """Count a vote once, however often it is sent.

    One yes clears a segment of an answer. A no reports the answer, because it would be wrong both
    to publish it and to let one tap discard an hour of speech.
    """
    segment = verdicts.locked_segment(actor, segment_id)
    recording = segment.recording
    verdicts.require_impartial(actor, recording)
    if earlier := segment.votes.filter(voter=actor.account).first():
        if earlier.yes != yes:
            raise RefusedError(_("You have already voted on this clip."), "already_voted", 409)
        return segment
    verdicts.require_in_use(recording)

    Vote.objects.create(segment=segment, voter=actor.account, yes=yes)
    segment.up_votes += yes
    segment.down_votes += not yes
    if recording.kind == Kind.SENTENCE:
        quorum = actor.language.quorum
        segment.verdict = verdicts.read_verdict(segment.up_votes, segment.down_votes, quorum)
    elif yes:
        segment.verdict = Segment.Verdict.ACCEPTED
    else:
        report_recording(actor, recording.uuid, reason, segment.pk)
    segment.save(update_fields=["up_votes", "down_votes", "verdict"])
    verdicts.settle(recording)
    return segment
