"""Creating a campaign, its settings and its poster."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from campaigns import access, certificate_texts, planning
from campaigns.access import campaign_page
from campaigns.forms import BackerForm, CampaignForm
from campaigns.models import Backer, Campaign
from community import qr, wording
from community.access import Actor, page_for
from community.models import Role
from community.refusals import shown_in


@page_for(Role.COORDINATOR)
def campaigns(request: HttpRequest, actor: Actor) -> HttpResponse:
    context = {"campaigns": access.of_language(actor.language).order_by("-starts_on")}
    return render(request, "campaigns/list.html", context)


def _edit(request: HttpRequest, actor: Actor, campaign: Campaign | None) -> HttpResponse:
    own = campaign and Campaign.objects.get(pk=campaign.pk)
    form = CampaignForm(request.POST if request.method == "POST" else None, instance=own)
    if form.is_valid():
        with shown_in(form):
            planning.save(actor, form.instance, list(form.fields))
            messages.success(request, _("Saved."))
            return redirect("dashboard", form.instance.pk)
    return render(request, "campaigns/settings.html", {"campaign": campaign, "form": form})


@page_for(Role.COORDINATOR)
def create(request: HttpRequest, actor: Actor) -> HttpResponse:
    return _edit(request, actor, None)


edit = campaign_page(Role.COORDINATOR)(_edit)


@campaign_page(Role.COORDINATOR)
def backers(request: HttpRequest, actor: Actor, campaign: Campaign) -> HttpResponse:
    forms = []
    for signs in (False, True):
        is_sent = request.POST.get("signs") == str(signs)
        form = BackerForm(*(request.POST, request.FILES) if is_sent else (), signs=signs)
        if form.is_valid():
            picture = form.cleaned_data.pop("picture")
            with shown_in(form):
                backer = Backer(campaign=campaign, signs=signs, **form.cleaned_data)
                planning.add_backer(actor, backer, picture)
                return redirect("backers", campaign.pk)
        forms.append((form, campaign.backers.filter(signs=signs)))
    return render(request, "campaigns/backers.html", {"campaign": campaign, "forms": forms})


@require_POST
@campaign_page(Role.COORDINATOR)
def remove_backer(
    request: HttpRequest, actor: Actor, campaign: Campaign, backer: int
) -> HttpResponse:
    campaign.backers.filter(pk=backer).delete()
    return redirect("backers", campaign.pk)


@campaign_page(Role.COORDINATOR)
def poster(request: HttpRequest, actor: Actor, campaign: Campaign) -> HttpResponse:
    wording.apply_corrections()
    url = request.build_absolute_uri(reverse("campaign", args=[campaign.pk]))
    context = {
        "campaign": campaign,
        "url": url,
        "qr": qr.svg(url),
        "codes": certificate_texts.languages(campaign),
        "awaits_review": certificate_texts.unreviewed(campaign, certificate_texts.POSTER),
    }
    return render(request, "campaigns/poster.html", context)
