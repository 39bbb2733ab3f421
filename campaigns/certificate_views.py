from collections.abc import Iterable

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils import timezone
from django.utils.http import content_disposition_header, urlencode
from django.utils.text import slugify
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST, require_safe

from campaigns import access, certificate_pdf, certificate_texts, certificates
from campaigns.access import campaign_page
from campaigns.models import Campaign, Certificate
from community.access import Actor, public
from community.models import Role
from community.refusals import RefusedError


@campaign_page(Role.COORDINATOR)
def page(request: HttpRequest, actor: Actor, campaign: Campaign) -> HttpResponse:
    claims = sorted(certificates.claims(campaign), key=lambda each: not each.is_due)
    context = {
        "campaign": campaign,
        "page": Paginator(claims, 100).get_page(request.GET.get("page")),
        "due": sum(each.is_due_in_bulk for each in claims),
        "valid": certificates.of_campaign(campaign).filter(revoked_at=None).count(),
        "to_review": urlencode({"only": certificate_texts.unreviewed(campaign)}, doseq=True),
    }
    return render(request, "campaigns/certificates.html", context)


@require_POST
@campaign_page(Role.COORDINATOR)
def issue(
    request: HttpRequest, actor: Actor, campaign: Campaign, participant: int | None = None
) -> HttpResponse:
    number = certificates.issue(actor, campaign, participant)
    messages.success(request, _("Issued: %(number)d.") % {"number": number})
    return redirect("certificates", campaign.pk)


@require_POST
@campaign_page(Role.COORDINATOR)
def revoke(
    request: HttpRequest, actor: Actor, campaign: Campaign, certificate: int
) -> HttpResponse:
    certificates.revoke(actor, campaign, certificate)
    messages.success(request, _("Its QR code now says that it is revoked."))
    return redirect("certificates", campaign.pk)


def _pdf(
    request: HttpRequest, campaign: Campaign, chosen: Iterable[Certificate], name: str
) -> HttpResponse:
    def url_of(each: Certificate) -> str:
        return request.build_absolute_uri(reverse("verify", args=[each.token]))

    response = HttpResponse(certificate_pdf.render(campaign, chosen, url_of), "application/pdf")
    file_name = f"certificado-{slugify(name)[:60]}.pdf"
    response["Content-Disposition"] = content_disposition_header(True, file_name) or ""
    return response


@campaign_page(Role.VOLUNTEER)
def download(
    request: HttpRequest, actor: Actor, campaign: Campaign, certificate: int
) -> HttpResponse:
    valid = certificates.of_campaign(campaign).filter(revoked_at=None)
    if not actor.is_coordinator:
        valid = valid.filter(participant__in=access.own_places(actor))
    found = get_object_or_404(valid, pk=certificate)
    return _pdf(request, campaign, [found], found.name)


@campaign_page(Role.COORDINATOR)
def download_all(request: HttpRequest, actor: Actor, campaign: Campaign) -> HttpResponse:
    valid = certificates.of_campaign(campaign).filter(revoked_at=None)
    if not (latest := {each.participant_id: each for each in valid}):
        raise RefusedError(_("No certificate has been issued yet."), "none", 409)
    return _pdf(request, campaign, sorted(latest.values(), key=lambda e: e.name), campaign.name)


@campaign_page(Role.COORDINATOR)
def specimen(request: HttpRequest, actor: Actor, campaign: Campaign) -> HttpResponse:
    """Its QR code leads to no certificate."""
    blank = Certificate(pk=0, token="specimen", name=_("Specimen"), goals=campaign.goals)
    return _pdf(request, campaign, [blank], blank.name)


@public
@never_cache
@require_safe
def verify(request: HttpRequest, token: str) -> HttpResponse:
    found = Certificate.objects.filter(token=token).select_related("participant__campaign").first()
    if found and not found.revoked_at:
        campaign = found.participant.campaign
        context = {"certificate": found, "campaign": campaign}
        with timezone.override(campaign.zone):
            achieved = {"achieved": certificate_texts.achieved(found.goals)}
            response = render(request, "campaigns/verify.html", context | achieved)
    else:
        failure = {
            "heading": _("This certificate is revoked") if found else _("No such certificate"),
            "detail": _("It is not valid. Ask the campaign's coordinators."),
        }
        response = render(request, "error.html", failure, status=410 if found else 404)
    response["X-Robots-Tag"] = "noindex"
    return response
