"""A campaign's spreadsheets. Neither has a voucher's code."""

import io
from collections.abc import Iterable, Sequence
from datetime import date, datetime

import xlsxwriter
from django.utils import timezone
from django.utils.translation import gettext as _

from campaigns import certificates, vouchers
from campaigns.figures import Figures
from campaigns.models import Campaign, Skill, Voucher
from campaigns.standings import tally

Sheets = dict[str, Iterable[Sequence[object]]]


def _hours(ms: int) -> float:
    return round(ms / 3_600_000, 3)


def _ledger(ledger: vouchers.Ledger, with_names: bool) -> list[Sequence[object]]:
    def row(each: Voucher) -> list[object]:
        who = each.participant and each.participant.name if with_names else each.participant_id
        stage = [each.get_state_display(), each.issued_at] if each.pk else [_("Earned"), None]
        return [each.pk, who, each.get_skill_display(), each.amount, *stage, each.handed_at]

    header = ["#", _("Participant"), _("Skill"), ledger.campaign.currency, _("State")]
    return [[*header, _("Issued"), _("Handed over")], *map(row, ledger.stored + ledger.earned)]


def for_funder(campaign: Campaign) -> Sheets:
    """People are numbers here."""
    figures = Figures.of(campaign)
    growth, done = figures.growth, figures.done
    ledger = vouchers.ledger(campaign, figures.tally.standings)
    summary = [
        (_("Campaign"), campaign.name),
        *[(_("Sample data"), _("Yes"))] * campaign.is_sample,
        (_("First day"), campaign.starts_on),
        (_("Last day"), campaign.ends_on),
        (_("Hours of accepted speech to collect"), campaign.target_hours),
        (_("Hours recorded"), _hours(growth.recorded_ms)),
        (_("Hours accepted"), _hours(growth.accepted_ms)),
        (_("Voices"), figures.voices),
        (_("Sentences read"), done[Skill.READING]),
        (_("Minutes of answers"), done[Skill.SPEAKING] // 60_000),
        (_("Clips checked"), done[Skill.LISTENING]),
        (_("Minutes written down"), done[Skill.WRITING] // 60_000),
        *figures.funnel,
        (_("Certificates"), certificates.of_campaign(campaign).filter(revoked_at=None).count()),
        (_("Currency"), campaign.currency),
        (_("Budget"), campaign.budget),
        (_("Earned"), ledger.totals["earned"]),
        (_("Issued"), ledger.totals["issued"]),
        (_("Handed over"), ledger.totals["handed"]),
    ]
    days = zip(growth.days, map(_hours, growth.recorded), map(_hours, growth.accepted), strict=True)
    groups = [
        (facet.title, name, _hours(amount)) if facet.is_timed else (facet.title, name, None, amount)
        for facet in figures.facets
        for name, amount in facet.rows
    ]
    return {
        _("Summary"): summary,
        _("Days"): [(_("Day"), _("Hours recorded"), _("Hours accepted")), *days],
        _("Coverage"): [(_("Coverage"), _("Group"), _("Hours accepted"), _("Times read")), *groups],
        _("Vouchers"): _ledger(ledger, with_names=False),
    }


def of_people(campaign: Campaign) -> Sheets:
    """Progress is a share of the goal: an exact count would name a voice in the releases."""
    standings = tally(campaign).standings
    header = ["#", _("Name"), _("Contact"), _("State"), _("Last work")]
    people: list[Sequence[object]] = [header + [f"{each.label} (%)" for each in campaign.goals]]
    for each in standings:
        person, percents = each.person, {step.skill: step.percent for step in each.steps}
        about = [person.pk, person.name, person.contact, person.get_state_display(), each.last_at]
        people.append([*about, *map(percents.get, campaign.goals)])
    issued = certificates.of_campaign(campaign).values_list("pk", "name", "issued_at", "revoked_at")
    return {
        _("People"): people,
        _("Certificates"): [("#", _("Name"), _("Issued"), _("Revoked")), *issued],
        _("Vouchers"): _ledger(vouchers.ledger(campaign, standings), with_names=True),
    }


def xlsx(sheets: Sheets) -> bytes:
    with xlsxwriter.Workbook(file := io.BytesIO(), {"in_memory": True}) as book:
        # With the prefix, a text stays one even after someone edits its cell.
        heading, text = (book.add_format({"quote_prefix": True, "bold": b}) for b in (True, False))
        day = book.add_format({"num_format": "yyyy-mm-dd"})
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for y, row in enumerate(rows):
                for x, value in enumerate(row):
                    if isinstance(value, str):
                        sheet.write_string(y, x, value, text if y else heading)
                    elif isinstance(value, date):
                        local = timezone.localdate(value) if isinstance(value, datetime) else value
                        sheet.write_datetime(y, x, local, day)
                    elif value is not None:
                        sheet.write_number(y, x, value)
            sheet.freeze_panes(1, 0)
            sheet.autofit(400)
    return file.getvalue()
