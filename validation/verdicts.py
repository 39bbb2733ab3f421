"""From votes and reports to the state of a segment and of its recording."""

from collections import defaultdict

from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils.translation import gettext as _

from community import prepared
from community.access import Actor
from community.models import Language, Role
from community.refusals import RefusedError
from recordings.models import DISCARDED, IN_USE, WITHHELD, Kind, Prompt, Recording, Segment
from recordings.playback import own_to
from recordings.prompt_queue import recount_takes
from validation.models import Report, Vote

Verdict = Segment.Verdict
_BATCH = 2000


def read_verdict(up: int, down: int, quorum: int) -> Verdict:
    """Common Voice's rule, where the quorum is two."""
    if up >= quorum and up > down:
        return Verdict.ACCEPTED
    return Verdict.REJECTED if down >= quorum else Verdict.OPEN


@prepared.rows
def _locked_recording(actor: Actor, segment_id: int) -> QuerySet[Recording]:
    recordings = Recording.objects.select_for_update(of=["self"])
    return recordings.filter(language=actor.language, segments=segment_id)


@prepared.rows
def _segment(pk: int) -> QuerySet[Segment]:
    return Segment.with_retired.filter(pk=pk)


def locked_segment(actor: Actor, segment_id: int) -> Segment:
    """Return a segment to work on. Others who want its recording wait for this transaction."""
    actor.require(Role.VALIDATOR)
    recording = prepared.first_or_404(_locked_recording(actor, segment_id))
    (segment,) = _segment(segment_id)
    segment.recording = recording
    return segment


def require_in_use(recording: Recording) -> None:
    if recording.state in WITHHELD:
        raise RefusedError(_("This recording has been reported."), "reported", 409)


def require_workable(actor: Actor, recording: Recording) -> None:
    """A coordinator may silence what a report is about, and then keep the rest."""
    if not (actor.is_coordinator and recording.state == Recording.State.REPORTED):
        require_in_use(recording)


@prepared.column
def _if_own(actor: Actor, pk: int) -> QuerySet[Recording, int]:
    return Recording.objects.filter(own_to(actor), pk=pk).values_list("pk", flat=True)


def is_own(actor: Actor, recording: Recording) -> bool:
    return bool(_if_own(actor, recording.pk))


def require_impartial(actor: Actor, recording: Recording) -> None:
    if is_own(actor, recording):
        message = _("Someone else must judge a recording that you made.")
        raise RefusedError(message, "own_recording", 403)


def _tally(start_ms: int, end_ms: int, heard: list[tuple[int, int, bool]]) -> tuple[int, int]:
    """Return the fewest yes and the most no that any moment of a span has."""
    moments = [start_ms, *(end for _, end, _ in heard if start_ms < end < end_ms)]
    said = [[yes for start, end, yes in heard if start <= at < end] for at in moments]
    return min(each.count(True) for each in said), max(each.count(False) for each in said)


def recount_answers(voted_on: QuerySet[Segment]) -> None:
    """Decide the time that votes were about, however that has been split or merged since."""
    recordings = voted_on.values("recording")
    changed, heard, tallied = defaultdict(list), defaultdict(list), defaultdict(list)
    for recording, *span in voted_on.values_list("recording", "start_ms", "end_ms"):
        changed[recording].append(span)
    votes = Vote.objects.filter(segment__recording__in=recordings, is_counted=True)
    for row in votes.values_list(
        "segment__recording", "segment__start_ms", "segment__end_ms", "yes"
    ):
        heard[row[0]].append(row[1:])
    segments = Segment.objects.filter(recording__in=recordings)
    for pk, recording, start, end in segments.values_list("pk", "recording", "start_ms", "end_ms"):
        if any(first < end and start < last for first, last in changed[recording]):
            tallied[_tally(start, end, heard[recording])].append(pk)
    for (up, down), ids in tallied.items():
        verdict = Verdict.ACCEPTED if up else Verdict.OPEN
        for at in range(0, len(ids), _BATCH):
            alike = Segment.objects.filter(pk__in=ids[at : at + _BATCH])
            alike.update(up_votes=up, down_votes=down, verdict=verdict)
    in_use = Recording.objects.filter(pk__in=recordings, state__in=IN_USE)
    is_open = Exists(Segment.objects.filter(recording=OuterRef("pk")).filter(verdict=Verdict.OPEN))
    in_use.filter(is_open).update(state=Recording.State.OPEN)
    in_use.filter(~is_open).update(state=Recording.State.ACCEPTED)


@prepared.column
def _reports(recording: Recording) -> QuerySet[Report, str]:
    return Report.objects.filter(recording=recording).values_list("state", flat=True)


@prepared.column
def _verdicts(recording: Recording) -> QuerySet[Segment, str]:
    return Segment.objects.filter(recording=recording).values_list("verdict", flat=True)


def _state(recording: Recording) -> str:
    reports = _reports(recording)
    if Report.State.UPHELD in reports:
        return Recording.State.REMOVED
    if Report.State.OPEN in reports:
        return Recording.State.REPORTED
    verdicts = _verdicts(recording)
    if Verdict.REJECTED in verdicts:
        return Recording.State.REJECTED
    return Recording.State.OPEN if Verdict.OPEN in verdicts else Recording.State.ACCEPTED


def settle(recording: Recording) -> None:
    """Bring a locked recording's state in line with its segments and reports."""
    before, recording.state = recording.state, _state(recording)
    if recording.state != before:
        recording.save(update_fields=["state"])
        if (before in DISCARDED) != (recording.state in DISCARDED):
            recount_takes(Prompt.objects.filter(recordings=recording))


@transaction.atomic
def recount_read_clips(language: Language, among: QuerySet[Recording] | None = None) -> None:
    """Decide read clips again, after their votes or the quorum have changed."""
    recordings = Recording.objects.all() if among is None else among
    recordings = recordings.filter(language=language, kind=Kind.SENTENCE)
    # Clips of long recordings were accepted as a batch, and not by votes.
    recordings = recordings.exclude(source__rights_holder__gt="")
    segments = Segment.objects.filter(recording__in=recordings)
    for up, down in set(segments.values_list("up_votes", "down_votes").distinct()):
        verdict = read_verdict(up, down, language.quorum)
        segments.filter(up_votes=up, down_votes=down).exclude(verdict=verdict).update(
            verdict=verdict
        )
    for verdict in Verdict:
        behind = recordings.filter(~Q(state__in=[verdict, *WITHHELD]))
        behind.filter(segments__verdict=verdict).update(state=verdict)
    recount_takes(Prompt.objects.filter(language=language, kind=Kind.SENTENCE))
