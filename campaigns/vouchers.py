"""The ledger. Every change holds the campaign's lock, and a person's skill has one row for ever."""

from collections import Counter
from dataclasses import dataclass
from decimal import Decimal

from django.db import transaction
from django.shortcuts import get_object_or_404
from django.utils import timezone
from django.utils.crypto import get_random_string
from django.utils.translation import gettext as _

from campaigns import access, enrolment, standings
from campaigns.models import Campaign, Voucher
from community import audit
from community.access import Actor
from community.refusals import RefusedError
from speech.spelling import tidy

State = Voucher.State
RULES = ["currency", "budget", "most_per_person"]
RULES += ["pay_reading", "pay_speaking", "pay_listening", "pay_writing"]
_PLAIN_LETTERS, _LONGEST_CODE = "ACDEFHJKMNPRTWXY34679", 100


@dataclass(frozen=True)
class Ledger:
    """`earned` are unsaved."""

    campaign: Campaign
    earned: list[Voucher]
    stored: list[Voucher]

    @property
    def totals(self) -> dict[str, Decimal]:
        issued, handed = (
            total([each for each in self.stored if each.state == state])
            for state in (State.ISSUED, State.HANDED)
        )
        left = self.campaign.budget - issued - handed
        return {"earned": total(self.earned), "issued": issued, "handed": handed, "left": left}


def total(vouchers: list[Voucher]) -> Decimal:
    return sum((each.amount for each in vouchers if each.state != State.CANCELLED), Decimal("0.00"))


def ledger(campaign: Campaign, people: list[standings.Standing]) -> Ledger:
    stored = list(campaign.vouchers.select_related("participant").order_by("pk"))
    known, paid = {(each.participant_id, each.skill) for each in stored}, Counter[int | None]()
    for each in stored:
        paid[each.participant_id] += int(100 * total([each]))
    earned, pay, most = [], campaign.pay, campaign.most_per_person
    for standing in people:
        person = standing.person
        room = most - Decimal(paid[person.pk]) / 100 if most else sum(pay.values(), Decimal(0))
        for skill in standing.finished:
            if (person.pk, skill) not in known and (amount := min(pay.get(skill, 0), room)) > 0:
                room -= amount
                earned.append(
                    Voucher(campaign=campaign, participant=person, skill=skill, amount=amount)
                )
    return Ledger(campaign, earned, stored)


def _log(actor: Actor, action: audit.Action, voucher: Voucher) -> None:
    detail = f"{voucher.campaign.name}, #{voucher.pk}: {voucher.amount} {voucher.campaign.currency}"
    enrolment.log(actor, action, voucher.participant, detail)


def _require_budget(campaign: Campaign, amount: Decimal) -> None:
    if amount > (left := ledger(campaign, []).totals["left"]):
        message = _(
            "That takes %(amount)s, and the budget has %(left)s left. Raise it, or issue fewer."
        )
        raise RefusedError(message % {"amount": amount, "left": left}, "budget", 409)


@transaction.atomic
def set_rules(actor: Actor, changed: Campaign) -> None:
    before = access.locked(actor, changed)
    if before.vouchers.exists() and changed.currency != before.currency:
        raise RefusedError(_("Vouchers have been issued in this currency."), "currency", 409)
    if ledger(changed, []).totals["left"] < 0:
        raise RefusedError(_("More than this budget has been issued already."), "budget", 409)
    changed.save(update_fields=RULES)
    rules = ", ".join(f"{name} {value}" for name in RULES if (value := getattr(changed, name)))
    audit.log(actor, audit.Action.VOUCHER_RULES, detail=f"{changed.name}: {rules}")


@transaction.atomic
def issue(
    actor: Actor, campaign: Campaign, one: tuple[int, str] | None = None, code: str = ""
) -> int:
    """Issue all that are earned, or a participant's for one skill, perhaps with a shop's code."""
    campaign, code = access.locked(actor, campaign), tidy(code) if one else ""
    only = campaign.participants.filter(pk=one[0]) if one else None
    earned = ledger(campaign, standings.tally(campaign, only).standings).earned
    due = [each for each in earned if not one or each.skill == one[1]]
    if due and (len(code) > _LONGEST_CODE or campaign.vouchers.filter(code__iexact=code).exists()):
        raise RefusedError(_("That code is too long, or another voucher has it."), "code", 409)
    _require_budget(campaign, total(due))
    for voucher in due:
        voucher.code = code or "-".join(get_random_string(4, _PLAIN_LETTERS) for _n in range(3))
        voucher.save()
        _log(actor, audit.Action.ISSUED, voucher)
    return len(due)


@transaction.atomic
def move(actor: Actor, campaign: Campaign, voucher_id: int, state: Voucher.State) -> None:
    """Hand a voucher over, cancel it, or issue a cancelled one again with the same code."""
    campaign = access.locked(actor, campaign)
    voucher = get_object_or_404(campaign.vouchers, pk=voucher_id)
    if voucher.state == State.HANDED:
        when = timezone.localtime(voucher.handed_at, campaign.zone).strftime("%Y-%m-%d %H:%M")
        message = _("This voucher was already handed over, at %(when)s. Do not pay it again.")
        raise RefusedError(message % {"when": when}, "handed", 409)
    if voucher.state == state:
        return
    if state == State.HANDED and voucher.state == State.CANCELLED:
        raise RefusedError(_("This voucher is cancelled. Do not pay it."), "cancelled", 409)
    if state == State.ISSUED:
        _require_budget(campaign, voucher.amount)
        own = total(list(campaign.vouchers.filter(participant=voucher.participant_id or 0)))
        if campaign.most_per_person and own + voucher.amount > campaign.most_per_person:
            raise RefusedError(_("That would pass the most for one person."), "most", 409)
    voucher.state, voucher.handed_at = state, timezone.now() if state == State.HANDED else None
    voucher.save(update_fields=["state", "handed_at"])
    _log(actor, audit.Action(f"money.{state}"), voucher)
