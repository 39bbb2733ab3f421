import io
from decimal import Decimal

import openpyxl
import pytest

from campaigns import certificates, standings, vouchers
from campaigns.models import Voucher
from community.models import Event
from community.refusals import RefusedError
from recordings import deletion
from recordings.models import Recording
from tests import factories as make

pytestmark = pytest.mark.django_db
State = Voucher.State


def paying(**fields):
    return make.campaign(**{"budget": 100, "pay_reading": Decimal("20.50")} | fields)


def totals(campaign):
    return vouchers.ledger(campaign, standings.tally(campaign).standings).totals


def test_a_voucher_goes_from_earned_to_handed_over_once():
    campaign, chief = paying(), make.coordinator()
    person = make.finisher(campaign)
    make.finisher(campaign, state="registered"), make.participant(campaign)
    assert totals(campaign) == {"earned": 20.5, "issued": 0, "handed": 0, "left": 100}
    assert [vouchers.issue(chief, campaign) for _ in range(2)] == [1, 0]
    assert vouchers.issue(chief, campaign, (person.pk, "reading"), "SHOP-1") == 0
    vouchers.move(chief, campaign, (voucher := Voucher.objects.get()).pk, State.HANDED)
    for state in State:
        with pytest.raises(RefusedError, match="Do not pay it again"):
            vouchers.move(chief, campaign, voucher.pk, state)
    assert totals(campaign) == {"earned": 0, "issued": 0, "handed": 20.5, "left": 79.5}
    log = Event.objects.filter(by=chief.account.username, account=person.account).order_by("pk")
    assert [each.action for each in log] == ["money.issued", "money.handed"]


@pytest.mark.django_db(transaction=True)
def test_coordinators_who_click_together_pay_once_and_keep_to_the_budget():
    campaign, chiefs = paying(budget=41), [make.coordinator() for _ in range(3)]
    people = [make.finisher(campaign) for _ in range(3)]
    make.race(
        *(
            lambda c=chief, p=person: vouchers.issue(c, campaign, (p.pk, "reading"))
            for chief in chiefs
            for person in people
        )
    )
    assert (
        len({each.participant_id for each in Voucher.objects.all()}) == Voucher.objects.count() == 2
    )
    first = Voucher.objects.earliest("pk").pk
    results = make.race(
        *(lambda c=c: vouchers.move(c, campaign, first, State.HANDED) for c in chiefs)
    )
    assert results.count(None) == 1


def test_a_budget_that_cannot_pay_all_chooses_nobody():
    campaign, chief = paying(budget=30), make.coordinator()
    first, second = make.finisher(campaign), make.finisher(campaign)
    with pytest.raises(RefusedError, match=r"takes 41\.00, and the budget has 30\.00 left"):
        vouchers.issue(chief, campaign)
    vouchers.issue(chief, campaign, (first.pk, "reading"), " SHOP-1 ")
    vouchers.move(chief, campaign, first.vouchers.get(code="SHOP-1").pk, State.CANCELLED)
    with pytest.raises(RefusedError, match="another voucher has it"):
        vouchers.issue(chief, campaign, (second.pk, "reading"), "shop-1")
    assert vouchers.issue(chief, campaign) == 1
    with pytest.raises(RefusedError, match="budget"):
        vouchers.move(chief, campaign, first.vouchers.get().pk, State.ISSUED)
    campaign.budget = 20
    with pytest.raises(RefusedError, match="issued already"):
        vouchers.set_rules(chief, campaign)


def test_one_person_earns_no_more_than_the_most():
    campaign = paying(goal_speaking=1, pay_speaking=20, most_per_person=30)
    make.finisher(campaign, who := make.actor())
    vouchers.issue(make.coordinator(), campaign)
    Recording.objects.filter(pk=make.votes(make.answer(who), True).pk).update(duration_ms=60_000)
    assert totals(campaign)["earned"] == 9.5


def test_what_was_paid_stays_in_the_ledger_when_its_owner_leaves_but_their_name_does_not(client_of):
    campaign, chief = paying(), make.coordinator()
    person = make.finisher(campaign, make.actor(username="ripuq"), name="Ripuq Runa")
    vouchers.issue(chief, campaign), certificates.issue(chief, campaign)
    deletion.delete_account(person.account)
    assert totals(campaign)["left"] == 79.5
    for page in ("log", *(f"campaigns/{campaign.pk}/{e}" for e in ("vouchers", "certificates"))):
        assert "ripuq" not in client_of(chief).get(f"/manage/{page}/").text.lower()


def test_a_code_is_seen_only_by_its_owner_and_coordinators(client_of):
    campaign, chief, owner, carer = paying(), make.coordinator(), make.actor(), make.validator()
    own = make.finisher(campaign, owner, is_listed=True)
    in_care = make.finisher(campaign, carer, speaker=make.speaker(carer, in_care=True))
    vouchers.issue(chief, campaign)
    pages = [f"/campaigns/{campaign.pk}/{each}" for each in ("", "me/")]
    pages += [f"/manage/campaigns/{campaign.pk}/{each}/" for each in ("vouchers", "report")]

    def seen(who):
        text = " ".join(client_of(who).get(page).text for page in pages)
        return [each.vouchers.get().code in text for each in (own, in_care)]

    assert [seen(each) for each in (chief, owner)] == [[True, True], [True, False]]
    assert [seen(each) for each in (carer, None)] == [[False, False]] * 2


def test_a_name_that_starts_with_a_formula_stays_text_in_every_spreadsheet(client_of):
    formula, chief, who = '=HYPERLINK("x","y")', make.coordinator(), make.actor()
    campaign = paying(name="=1+1", currency="=A1", domains="@SUM(A1)")
    make.speaker(who, place="=2+2")
    person = make.finisher(campaign, who, name=formula, contact="+51 999")
    vouchers.issue(chief, campaign), certificates.issue(chief, campaign)
    texts = {}
    for kind in ("report", "people"):
        content = client_of(chief).get(f"/manage/campaigns/{campaign.pk}/{kind}/download/").content
        book = openpyxl.load_workbook(io.BytesIO(content))
        cells = [cell for sheet in book for row in sheet.iter_rows() for cell in row]
        assert "f" not in {cell.data_type for cell in cells}
        texts[kind] = [cell.value for cell in cells if cell.quotePrefix]
        assert person.vouchers.get().code not in texts[kind]
        assert 20.5 in [cell.value for cell in cells]
    assert {"=1+1", "=A1", "@SUM(A1)", "=2+2"} <= set(texts["report"])
    assert (texts["report"].count(formula), texts["people"].count(formula)) == (0, 3)
