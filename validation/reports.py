"""Reporting a prompt or a recording, and a coordinator's decision on it."""

from uuid import UUID

from django.db import transaction
from django.db.models import Q, QuerySet
from django.shortcuts import get_object_or_404

from community import audit
from community.access import Actor
from community.limits import require_quota
from community.models import Language, Role, Speaker
from recordings import prompt_queue
from recordings.models import Prompt, Recording
from validation import verdicts
from validation.models import Check, Reason, Report

_A_DAY = 500


def open_reports(language: Language) -> QuerySet[Report]:
    in_use = Q(prompt__language=language, prompt__is_retired=False)
    return Report.objects.filter(in_use | Q(recording__language=language), state=Report.State.OPEN)


@transaction.atomic
def report_prompt(actor: Actor, prompt: Prompt, speaker: Speaker, reason: str) -> None:
    """Others keep the prompt until a coordinator decides, so one person cannot empty the site."""
    require_quota(actor, Report.objects.filter(reporter=actor.account), "created_at", _A_DAY)
    prompt_queue.skip(speaker, prompt, reported=True)
    if not prompt.reports.filter(reporter=actor.account).exists():
        prompt.reports.create(reporter=actor.account, reason=reason)


@transaction.atomic
def report_recording(actor: Actor, uuid: UUID, reason: str, segment_id: int | None = None) -> None:
    """Take a recording out of every queue and release until a coordinator decides."""
    recordings = Recording.objects.select_for_update().filter(language=actor.language)
    if not actor.is_validator:
        recordings = recordings.filter(speaker__in=actor.speakers)
    recording = get_object_or_404(recordings, uuid=uuid)
    checks = Check.objects.filter(segment__recording=recording, listener=actor.account)
    checks.filter(yes=None).update(yes=False)
    if reason == Reason.OTHER and checks.exists():
        return  # They have noticed the wrong sentence, and nothing is wrong with the recording.
    recording.reports.get_or_create(
        reporter=actor.account,
        reason=reason,
        state=Report.State.OPEN,
        segment=recording.segments.filter(pk=segment_id or 0).first(),
    )
    verdicts.settle(recording)


@transaction.atomic
def decide(actor: Actor, report_id: int, uphold: bool) -> None:
    """Upholding a report removes its recording, or retires its prompt, and closes the others.

    Dismissing one leaves the others open: they may be about another part of a long answer.
    """
    actor.require(Role.COORDINATOR)
    reports = open_reports(actor.language)
    if (report := reports.filter(pk=report_id).first()) is None:
        return
    recording = Recording.objects.select_for_update().filter(reports=report).first()
    if recording and not uphold:
        verdicts.require_impartial(actor, recording)
    if uphold:
        alike = reports.filter(prompt=report.prompt_id, recording=report.recording_id)
        alike.update(state=Report.State.UPHELD, decided_by=actor.account)
        Prompt.objects.filter(reports=report).update(is_retired=True)
    else:
        reports.filter(pk=report_id).update(state=Report.State.DISMISSED, decided_by=actor.account)
    subject = recording.public_name if recording else str(report.prompt)
    audit.log(actor, audit.Action.UPHELD if uphold else audit.Action.DISMISSED, detail=subject)
    if recording:
        verdicts.settle(recording)
