"""The work that counts for a campaign: what arrived within its dates, and was accepted."""

from collections import Counter
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from django.db.models import Count, F, Max, Q, QuerySet, Sum

from campaigns.models import TIMED_SKILLS, Campaign, Skill
from recordings.models import Kind, Recording, Segment
from validation.models import Transcript, Vote
from validation.queues import about_clips_of

State, Verdict = Recording.State, Segment.Verdict
_UNDECIDED = (State.OPEN, State.REPORTED)
_SKILL_OF: dict[str, Skill] = {Kind.SENTENCE: Skill.READING, Kind.QUESTION: Skill.SPEAKING}


@dataclass
class Work:
    """Amounts are clips, or milliseconds for the timed skills."""

    done: Counter[Skill] = field(default_factory=Counter)
    waiting: Counter[Skill] = field(default_factory=Counter)
    accepted_ms: int = 0
    last_at: datetime | None = None

    def saw(self, moment: datetime) -> None:
        self.last_at = max(moment, self.last_at or moment)


def _within(campaign: Campaign) -> Q:
    return Q(created_at__gte=campaign.opens_at, created_at__lt=campaign.closes_at)


def recordings(campaign: Campaign) -> QuerySet[Recording]:
    own = Recording.objects.filter(language=campaign.language_id, source=None, is_copy=False)
    return own.filter(_within(campaign))


def of_speakers(campaign: Campaign, **only: Any) -> dict[int, Work]:
    found: dict[int, Work] = {}
    rows = recordings(campaign).filter(**only).values_list("speaker", "kind", "state")
    for speaker, kind, state, clips, ms, last in rows.annotate(
        Count("pk"), Sum("duration_ms"), Max("created_at")
    ):
        work, skill = found.get(speaker) or found.setdefault(speaker, Work()), _SKILL_OF[kind]
        amount = ms if skill in TIMED_SKILLS else clips
        work.saw(last)
        if state == State.ACCEPTED:
            work.done[skill] += amount
            work.accepted_ms += ms
        elif state in _UNDECIDED:
            work.waiting[skill] += amount
    return found


def _on_segments(**conditions: Any) -> Q:
    """Match votes or texts by a short list of exceptions, which is far faster than a join."""
    return Q(segment__in=Segment.with_retired.filter(**conditions).values("pk"))


def _belonging(campaign: Campaign) -> Q:
    return _within(campaign) & about_clips_of(campaign.language_id)


def _removed(campaign: Campaign) -> Q:
    return _on_segments(recording__language=campaign.language_id, recording__state=State.REMOVED)


def _add_votes(found: dict[int, Work], campaign: Campaign, only: Q) -> None:
    """A vote is accepted once its clip is decided that way."""
    votes = Vote.objects.filter(only, _belonging(campaign), is_counted=True)
    refused = _on_segments(verdict=Verdict.REJECTED) | _removed(campaign)
    unaccepted = _on_segments(verdict__in=[Verdict.OPEN, Verdict.REJECTED]) | _removed(campaign)
    agrees = Q(yes=True) & ~unaccepted | Q(yes=False) & refused
    by_voter = votes.values_list("voter")
    totals = by_voter.annotate(done=Count("pk", filter=agrees), last=Max("created_at"))
    for voter, done, last in totals:
        found.setdefault(voter, Work()).done[Skill.LISTENING] = done
        found[voter].saw(last)
    undecided = by_voter.filter(_on_segments(verdict=Verdict.OPEN), ~_removed(campaign))
    for voter, waiting in undecided.annotate(Count("pk")):
        found.setdefault(voter, Work()).waiting[Skill.LISTENING] = waiting


def _texts(campaign: Campaign) -> QuerySet[Transcript]:
    """Proposals and their reviews. An edit of gold text is accepted by nobody."""
    written = Q(kind=Transcript.Kind.PROPOSED) | Q(based_on__kind=Transcript.Kind.PROPOSED)
    own = Transcript.objects.filter(written, _belonging(campaign), is_imported=False)
    return own.exclude(_removed(campaign))


def written_ms(campaign: Campaign) -> int:
    gold = Segment.objects.filter(text_state=Segment.Text.GOLD)
    own = gold.filter(pk__in=_texts(campaign).values("segment"))
    return int(own.aggregate(ms=Sum(F("end_ms") - F("start_ms"), default=0))["ms"])


def _add_texts(found: dict[int, Work], campaign: Campaign, only: Q) -> None:
    """A part counts once for its writer and once for its reviewer, when its text is gold."""
    texts = _texts(campaign).filter(only)
    length = F("segment__end_ms") - F("segment__start_ms")
    parts = set()
    for author, segment, state, ms, moment in texts.values_list(
        "author", "segment", "segment__text_state", length, "created_at"
    ):
        work = found.get(author) or found.setdefault(author, Work())
        work.saw(moment)
        if (author, segment) not in parts:
            parts.add((author, segment))
            work.done[Skill.WRITING] += ms * (state == Segment.Text.GOLD)
            work.waiting[Skill.WRITING] += ms * (state == Segment.Text.PROPOSED)


def of_accounts(campaign: Campaign, accounts: list[int] | None = None) -> dict[int, Work]:
    found: dict[int, Work] = {}
    for add, who in [(_add_votes, "voter"), (_add_texts, "author")]:
        only = {f"{who}__isnull": False} if accounts is None else {f"{who}__in": accounts}
        add(found, campaign, Q(**only))
    return found
