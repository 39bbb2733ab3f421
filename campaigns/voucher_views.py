from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from campaigns import standings, vouchers
from campaigns.access import campaign_page
from campaigns.forms import VoucherRulesForm
from campaigns.models import Campaign, Voucher
from community.access import Actor
from community.models import Role
from community.refusals import shown_in
from speech.spelling import folded, tidy


@campaign_page(Role.COORDINATOR)
def page(request: HttpRequest, actor: Actor, campaign: Campaign) -> HttpResponse:
    sent = request.POST if request.method == "POST" else None
    form = VoucherRulesForm(sent, instance=Campaign.objects.get(pk=campaign.pk))
    if form.is_valid():
        with shown_in(form):
            vouchers.set_rules(actor, form.instance)
            messages.success(request, _("Saved."))
            return redirect("vouchers", campaign.pk)
    ledger = vouchers.ledger(campaign, standings.tally(campaign).standings)
    search = tidy(request.GET.get("q", ""))
    stored = sorted(ledger.stored, key=lambda each: each.state != Voucher.State.ISSUED)
    rows = [
        each
        for each in ledger.earned + stored
        if folded(search) in folded(f"{each.participant or ''} {each.code}")
    ]
    context = {
        "campaign": campaign,
        "form": form,
        "ledger": ledger,
        "search": search,
        "page": Paginator(rows, 100).get_page(request.GET.get("page")),
    }
    return render(request, "campaigns/vouchers.html", context)


@require_POST
@campaign_page(Role.COORDINATOR)
def issue(
    request: HttpRequest, actor: Actor, campaign: Campaign, participant: int = 0, skill: str = ""
) -> HttpResponse:
    one = (participant, skill) if skill else None
    number = vouchers.issue(actor, campaign, one, request.POST.get("code", ""))
    messages.success(request, _("Issued: %(number)d.") % {"number": number})
    return redirect("vouchers", campaign.pk)


@require_POST
@campaign_page(Role.COORDINATOR)
def move(
    request: HttpRequest, actor: Actor, campaign: Campaign, voucher: int, state: Voucher.State
) -> HttpResponse:
    vouchers.move(actor, campaign, voucher, state)
    messages.success(request, _("Saved."))
    return redirect("vouchers", campaign.pk)
