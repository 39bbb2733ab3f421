"""A whole campaign in numbers, for the dashboard, the report and the spreadsheets alike."""

from dataclasses import dataclass
from datetime import datetime

from django.utils.translation import gettext as _

from campaigns import coverage, standings, work
from campaigns.growth import Growth, growth
from campaigns.models import Campaign, Skill


@dataclass(frozen=True)
class Figures:
    tally: standings.Tally
    growth: Growth
    facets: list[coverage.Facet]

    @classmethod
    def of(cls, campaign: Campaign) -> Figures:
        tally = standings.tally(campaign)
        return cls(tally, growth(campaign), coverage.facets(campaign, tally.voices))

    @property
    def funnel(self) -> list[tuple[str, int]]:
        people = self.tally.standings
        return [
            (_("Registered"), len(people)),
            (_("Were confirmed"), sum(each.person.is_confirmed for each in people)),
            (_("Contributed"), sum(each.has_contributed for each in people)),
            (_("Have finished"), sum(bool(each.finished) for each in people)),
        ]

    @property
    def stalled(self) -> list[standings.Standing]:
        """Those nearest to finishing first: a call to them does most good."""

        def order(each: standings.Standing) -> tuple[int, datetime]:
            return each.percent, each.last_at or each.person.joined_at

        return sorted((e for e in self.tally.standings if e.is_stalled), key=order, reverse=True)

    @property
    def gaps(self) -> list[str]:
        return [gap for facet in self.facets for gap in facet.gaps]

    @property
    def voices(self) -> int:
        return sum(bool(each.accepted_ms) for each in self.tally.voices.values())

    @property
    def done(self) -> dict[Skill, int]:
        """A text is work for two people, and counts once here."""
        everyone = [*self.tally.voices.values(), *self.tally.judges.values()]
        totals = {skill: sum(each.done[skill] for each in everyone) for skill in Skill}
        return totals | {Skill.WRITING: work.written_ms(self.growth.campaign)}
