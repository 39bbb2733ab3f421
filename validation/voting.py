"""A validator's yes or no to a read clip, or to a segment of an answer."""

from django.db import transaction
from django.db.models import QuerySet
from django.utils.translation import gettext as _

from community import prepared
from community.access import Actor
from community.refusals import RefusedError
from recordings.models import Kind, Segment
from validation import checks, holds, verdicts
from validation.models import Reason, Report, Vote
from validation.reports import report_recording


@prepared.rows
def _vote(actor: Actor, segment: Segment) -> QuerySet[Vote]:
    return Vote.objects.filter(segment=segment, voter=actor.account)


@prepared.update
def _note(pk: int, up: int, down: int, verdict: str, voter: int) -> prepared.Change:
    counts = {"up_votes": up, "down_votes": down, "verdict": verdict, "last_voter": voter}
    return Segment.objects.filter(pk=pk), counts


def _count(actor: Actor, segment: Segment, yes: bool, change: int) -> None:
    """A read clip's counts may include votes that were imported, which have no rows."""
    if segment.recording.kind == Kind.SENTENCE:
        up, down = segment.up_votes + change * yes, segment.down_votes + change * (not yes)
        verdict = verdicts.read_verdict(up, down, actor.language.quorum)
        _note(segment.pk, up, down, verdict.value, actor.account.pk if change > 0 else 0)
        checks.count_vote(actor, change)
    else:
        verdicts.recount_answers(Segment.with_retired.filter(pk=segment.pk))
        segment.recording.refresh_from_db(fields=["state"])
    verdicts.settle(segment.recording)


@transaction.atomic
def cast_vote(actor: Actor, segment_id: int, yes: bool, reason: str = Reason.OTHER) -> None:
    """Count a vote once, however often it is sent.

    One yes clears a segment of an answer. A no reports the answer, because it would be wrong both
    to publish it and to let one tap discard an hour of speech.
    """
    segment = verdicts.locked_segment(actor, segment_id)
    recording = segment.recording
    if checks.answer(actor, segment, yes):
        return
    verdicts.require_impartial(actor, recording)
    for earlier in _vote(actor, segment):
        if earlier.yes != yes:
            raise RefusedError(_("You have already voted on this clip."), "already_voted", 409)
        return
    verdicts.require_in_use(recording)
    Vote.objects.create(segment=segment, voter=actor.account, yes=yes, reason="" if yes else reason)
    if not yes and recording.kind == Kind.QUESTION:
        about = reason if reason in Reason.values else Reason.OTHER
        report_recording(actor, recording.uuid, about, segment.pk)
    holds.release(actor, segment.pk)
    _count(actor, segment, yes, 1)


@transaction.atomic
def take_back(actor: Actor, segment_id: int) -> None:
    """Undo a vote, and the report that it made unless a coordinator has decided on that."""
    segment = verdicts.locked_segment(actor, segment_id)
    checks.answer(actor, segment, None)
    if (vote := segment.votes.filter(voter=actor.account, is_counted=True).first()) is None:
        return
    vote.delete()
    if not vote.yes:
        own = segment.recording.reports.filter(reporter=actor.account, segment=segment)
        own.filter(state=Report.State.OPEN, reason__in=[vote.reason, Reason.OTHER]).delete()
    _count(actor, segment, vote.yes, -1)
