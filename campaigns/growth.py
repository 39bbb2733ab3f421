"""Hours day by day, and when the target will be reached at this pace."""

from collections import Counter
from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta
from itertools import accumulate
from math import ceil

from django.db.models import Q, Sum, TextField
from django.db.models.functions import Cast, Left
from django.utils import timezone

from campaigns import work
from campaigns.models import Campaign
from recordings.models import DISCARDED, Recording

_PACE_DAYS, _FARTHEST_DAYS = 14, 3650
_WIDTH, _HEIGHT = 600, 200


@dataclass(frozen=True)
class Growth:
    """Milliseconds by the day on which they arrived, from the first day until today."""

    campaign: Campaign
    days: list[date]
    recorded: list[int]
    accepted: list[int]
    refused_ms: int

    @property
    def recorded_ms(self) -> int:
        return sum(self.recorded)

    @property
    def accepted_ms(self) -> int:
        return sum(self.accepted)

    @property
    def _acceptance(self) -> float:
        decided = self.accepted_ms + self.refused_ms
        return self.accepted_ms / decided if decided else 1

    @property
    def expected_ms(self) -> int:
        """What listeners will have accepted when they catch up."""
        return round(self.recorded_ms * self._acceptance)

    @property
    def daily_ms(self) -> int:
        recent = self.recorded[-_PACE_DAYS:]
        begun = self.campaign.opens_at + timedelta(days=len(self.days) - len(recent))
        days = max((timezone.now() - begun) / timedelta(days=1), 1)
        return round(sum(recent) * self._acceptance / days)

    @property
    def needed_daily_ms(self) -> int:
        days = (self.campaign.ends_on - self.campaign.today).days + 1
        return (self.campaign.target_ms - self.expected_ms) // max(days, 1)

    @property
    def finish(self) -> date | None:
        lacking = max(self.campaign.target_ms - self.expected_ms, 0)
        if lacking > self.daily_ms * _FARTHEST_DAYS:
            return None
        return self.campaign.today + timedelta(days=ceil(lacking / (self.daily_ms or 1)))

    @property
    def reached_on(self) -> date | None:
        totals = zip(self.days, accumulate(self.accepted), strict=True)
        return next((day for day, ms in totals if ms >= self.campaign.target_ms), None)

    @property
    def chart(self) -> dict[str, str]:
        """Return the points of each line, for an SVG of 600 by 200."""
        span, so_far = (self.campaign.ends_on - self.campaign.starts_on).days + 1, len(self.days)
        ahead = self.expected_ms + self.daily_ms * (span - so_far)
        top = 1.12 * max(self.campaign.target_ms, self.recorded_ms)

        def line(*points: tuple[int, int]) -> str:
            return " ".join(
                f"{_WIDTH * day / span:.1f},{_HEIGHT * (1 - ms / top):.1f}" for day, ms in points
            )

        def area(daily: list[int]) -> str:
            return line(*enumerate(accumulate(daily, initial=0)), (so_far, 0))

        return {
            "recorded": area(self.recorded),
            "accepted": area(self.accepted),
            "target": line((0, self.campaign.target_ms), (span, self.campaign.target_ms)),
            "ahead": line((so_far, self.expected_ms), (span, ahead)) if so_far < span else "",
        }


def growth(campaign: Campaign) -> Growth:
    # By the hour in UTC, as text: SQLite can change time zones only in Python, row by row.
    hours = work.recordings(campaign).values_list(Left(Cast("created_at", TextField()), 13))
    recorded, accepted, refused_ms = Counter[date](), Counter[date](), 0
    for hour, ms, accepted_ms, discarded_ms in hours.annotate(
        ms=Sum("duration_ms"),
        accepted=Sum("duration_ms", filter=Q(state=Recording.State.ACCEPTED), default=0),
        discarded=Sum("duration_ms", filter=Q(state__in=DISCARDED), default=0),
    ):
        start = datetime.fromisoformat(hour).replace(tzinfo=UTC)
        day = max(start.astimezone(campaign.zone).date(), campaign.starts_on)
        recorded[day] += ms
        accepted[day] += accepted_ms
        refused_ms += discarded_ms
    so_far = (min(campaign.today, campaign.ends_on) - campaign.starts_on).days + 1
    days = [campaign.starts_on + timedelta(days=each) for each in range(so_far)]
    by_day = ([each[day] for day in days] for each in (recorded, accepted))
    return Growth(campaign, days, next(by_day), next(by_day), refused_ms)
