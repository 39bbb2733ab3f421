"""The dashboard, the impact report with its spreadsheets, and the audit log."""

from collections.abc import Callable

from django.core.paginator import Paginator
from django.db.models import OuterRef, Subquery
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.http import content_disposition_header
from django.utils.text import slugify
from django.utils.translation import gettext as _

from campaigns import certificates, enrolment, vouchers, workbooks
from campaigns.access import campaign_page
from campaigns.figures import Figures
from campaigns.models import Campaign, Participant
from community.access import Actor, page_for
from community.models import Event, Role
from recordings.prompt_queue import offered
from validation.backlogs import backlogs

_XLSX = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"


@campaign_page(Role.COORDINATOR)
def dashboard(request: HttpRequest, actor: Actor, campaign: Campaign) -> HttpResponse:
    context = {
        "campaign": campaign,
        "figures": Figures.of(campaign),
        "queues": backlogs(actor.language),
        "to_confirm": campaign.participants.filter(state=Participant.State.REGISTERED).count(),
        "lacking_role": len(enrolment.lacking_role(campaign)),
        "has_prompts": offered(actor.language).exists(),
        "has_backers": campaign.backers.exists(),
    }
    return render(request, "campaigns/dashboard.html", context)


@campaign_page(Role.COORDINATOR)
def impact(request: HttpRequest, actor: Actor, campaign: Campaign) -> HttpResponse:
    figures = Figures.of(campaign)
    context = {
        "campaign": campaign,
        "figures": figures,
        "certificates": certificates.of_campaign(campaign).filter(revoked_at=None).count(),
        "money": vouchers.ledger(campaign, figures.tally.standings).totals,
    }
    return render(request, "campaigns/impact.html", context)


@campaign_page(Role.COORDINATOR)
def workbook(
    request: HttpRequest,
    actor: Actor,
    campaign: Campaign,
    sheets: Callable[[Campaign], workbooks.Sheets],
) -> HttpResponse:
    content = sheets(campaign)
    name = slugify(f"{campaign.name[:60]} {next(iter(content))}")
    disposition = content_disposition_header(True, f"{name}.xlsx") or ""
    return HttpResponse(
        workbooks.xlsx(content), _XLSX, headers={"Content-Disposition": disposition}
    )


@page_for(Role.COORDINATOR)
def log(request: HttpRequest, actor: Actor) -> HttpResponse:
    groups = {"": _("All"), "role": _("Roles"), "moderation": _("Moderation")}
    groups |= {"campaign": _("Campaigns"), "money": _("Vouchers")}
    group = asked if (asked := request.GET.get("show", "")) in groups else ""
    names = Participant.objects.filter(speaker=OuterRef("speaker")).values("name")
    events = (
        Event.objects.filter(language=actor.language, action__startswith=group)
        .select_related("account")
        .annotate(speaker_name=Subquery(names.filter(campaign__language=actor.language)[:1]))
    )
    page = Paginator(events.order_by("-pk"), 100).get_page(request.GET.get("page"))
    return render(request, "campaigns/log.html", {"page": page, "groups": groups, "group": group})
