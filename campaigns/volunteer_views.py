"""A campaign's public page, joining it, and a volunteer's own progress."""

from uuid import UUID

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.cache import cache_control
from django.views.decorators.http import require_safe

from campaigns import access, certificate_texts, enrolment, growth, standings
from campaigns.access import campaign_page
from campaigns.forms import JoinForm
from campaigns.models import Backer, Campaign, Participant, Voucher
from community import caching
from community.access import Actor, actor_of, public
from community.models import Role
from community.site import language_of


@public
@require_safe
def campaign(request: HttpRequest, campaign: int) -> HttpResponse:
    found = get_object_or_404(access.of_language(language_of(request)), pk=campaign)
    places = access.own_places(actor_of(request)) if request.user.is_authenticated else None
    context = {
        "campaign": found,
        "has_joined": places is not None and places.filter(campaign=found).exists(),
        "goals": [
            (certificate_texts.goal(skill, goal), found.pay.get(skill))
            for skill, goal in found.goals.items()
        ],
        "leaders": standings.leaderboard(found),
        **caching.totals(
            f"campaign-{found.pk}", lambda: {"accepted_ms": growth.growth(found).accepted_ms}
        ),
    }
    return render(request, "campaigns/public.html", context)


@public
@cache_control(max_age=3600)
@require_safe
def logo(request: HttpRequest, backer: int) -> HttpResponse:
    """A signature is never served on its own."""
    return HttpResponse(get_object_or_404(Backer, pk=backer, signs=False).png, "image/png")


@public
@require_safe
def invitation(request: HttpRequest, campaign: int) -> HttpResponse:
    """Most who scan a poster have no account yet."""
    form = reverse("join", args=[campaign])
    is_known = request.user.is_authenticated
    return redirect(form if is_known else f"{reverse('account_signup')}?next={form}")


@campaign_page(Role.VOLUNTEER)
def join(
    request: HttpRequest, actor: Actor, campaign: Campaign, speaker: UUID | None = None
) -> HttpResponse:
    voice = get_object_or_404(actor.account.speakers_in_care, uuid=speaker) if speaker else None
    who = {"account": None if voice else actor.account, "speaker": voice}
    known = campaign.participants.filter(**who).first()
    person = known or Participant(campaign=campaign, name=voice.name if voice else "", **who)
    form = JoinForm(request.POST if request.method == "POST" else None, instance=person)
    if form.is_valid():
        enrolment.join(actor, campaign, voice, **form.cleaned_data)
        messages.success(request, _("Saved.") if known else _("Welcome! You can start now."))
        return redirect("my_progress", campaign.pk)
    context = {"campaign": campaign, "form": form, "is_known": bool(known), "speaker": voice}
    return render(request, "campaigns/join.html", context)


@campaign_page(Role.VOLUNTEER)
def my_progress(request: HttpRequest, actor: Actor, campaign: Campaign) -> HttpResponse:
    """A carer sees that those in their care have vouchers, but not the codes."""
    own = access.own_places(actor).filter(campaign=campaign)
    people = standings.tally(campaign, own.select_related("speaker")).standings
    joined = [each.person.speaker_id or 0 for each in people]
    context = {
        "campaign": campaign,
        "places": [
            {
                "standing": each,
                "certificates": each.person.certificates.filter(revoked_at=None).order_by("pk"),
                "vouchers": each.person.vouchers.exclude(state=Voucher.State.CANCELLED),
            }
            for each in sorted(people, key=lambda each: not each.person.account_id)
        ],
        "has_joined": any(each.person.account_id for each in people),
        "others": actor.account.speakers_in_care.exclude(pk__in=joined).order_by("name"),
    }
    return render(request, "campaigns/my_progress.html", context)
