"""How far each participant is from finishing."""

from dataclasses import dataclass
from datetime import datetime, timedelta

from django.db.models import F, QuerySet
from django.db.models.functions import Coalesce
from django.utils import timezone

from campaigns import work
from campaigns.models import TIMED_SKILLS, VOICE_SKILLS, Campaign, Participant, Skill
from community import caching
from community.models import Speaker

STALLED_AFTER = timedelta(days=7)
_LEADERS = 20


@dataclass(frozen=True)
class Step:
    """One skill's progress, in clips or in milliseconds."""

    skill: Skill
    goal: int
    done: int
    waiting: int

    @property
    def is_timed(self) -> bool:
        return self.skill in TIMED_SKILLS

    @property
    def left(self) -> int:
        return max(self.goal - self.done, 0)

    @property
    def percent(self) -> int:
        return min(100 * self.done // self.goal, 100)


@dataclass(frozen=True)
class Standing:
    person: Participant
    steps: list[Step]
    last_at: datetime | None
    is_stalled: bool

    @property
    def finished(self) -> list[Skill]:
        return [each.skill for each in self.steps if self.person.is_confirmed and not each.left]

    @property
    def has_contributed(self) -> bool:
        return self.person.is_confirmed and bool(self.last_at)

    @property
    def percent(self) -> int:
        return max((each.percent for each in self.steps), default=0)


@dataclass(frozen=True)
class Tally:
    """Work by speaker and by account, and the participants who did it."""

    voices: dict[int, work.Work]
    judges: dict[int, work.Work]
    standings: list[Standing]


def tally(campaign: Campaign, only: QuerySet[Participant] | None = None) -> Tally:
    """With no `only`, it has the work of those who never joined too."""
    chosen = campaign.participants.all() if only is None else only
    voice = Coalesce(F("speaker"), F("account__speaker"))
    people = list(chosen.annotate(voice=voice).order_by("name", "pk"))
    if only is None:
        voices, judges = work.of_speakers(campaign), work.of_accounts(campaign)
    else:
        voices = work.of_speakers(campaign, speaker__in=[each.voice or 0 for each in people])
        judges = work.of_accounts(campaign, [each.account_id or 0 for each in people])
    units = {s: goal * (60_000 if s in TIMED_SKILLS else 1) for s, goal in campaign.goals.items()}
    quiet_since, nothing = timezone.now() - STALLED_AFTER, work.Work()
    can_stall = campaign.opens_at < quiet_since and not campaign.has_ended
    found = []
    for person in people:
        spoken = voices.get(person.voice, nothing)
        judged = judges.get(person.account_id or 0, nothing)
        steps = []
        for skill, goal in units.items():
            if skill in person.skills:
                own = spoken if skill in VOICE_SKILLS else judged
                steps.append(Step(skill, goal, own.done[skill], own.waiting[skill]))
        last_at = max(filter(None, [spoken.last_at, judged.last_at]), default=None)
        # Someone who has sent enough is waiting for others.
        is_short = all(each.left > each.waiting for each in steps)
        is_quiet = max(last_at or person.joined_at, person.joined_at) < quiet_since
        is_stalled = can_stall and person.is_confirmed and is_short and is_quiet
        found.append(Standing(person, steps, last_at, is_stalled))
    return Tally(voices, judges, found)


def leaderboard(campaign: Campaign) -> list[tuple[str, int]]:
    """A goal is worth 100 points. Exact counts would name a voice in the releases."""
    minors = Speaker.objects.filter(is_minor=True)
    shown = (
        campaign.participants.filter(is_listed=True, state=Participant.State.CONFIRMED)
        .exclude(speaker__in=minors)
        .exclude(account__speaker__in=minors)
    )

    def count() -> dict[str, int]:
        return {
            str(each.person.pk): 10 * int(sum(10 * step.done / step.goal for step in each.steps))
            for each in tally(campaign, shown).standings
        }

    points = caching.totals(f"leaders-{campaign.pk}", count)
    rows = [(name, points.get(str(pk), 0)) for pk, name in shown.values_list("pk", "name")]
    return sorted((row for row in rows if row[1]), key=lambda row: (-row[1], row[0]))[:_LEADERS]
