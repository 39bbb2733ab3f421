from uuid import UUID

from allauth.account.views import SignupView
from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models import F
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from community import setup
from community.access import Actor, page_for
from community.consent import VERSION, has_consented
from community.forms import ConsentForm, SpeakerForm
from community.models import Account, Role, Speaker
from community.roles import set_role
from community.site import language_of
from speech.spelling import tidy


class SetupView(SignupView):  # type: ignore[misc]
    template_name = "community/setup.html"

    def dispatch(self, request: HttpRequest, token: str) -> HttpResponseBase:
        if not setup.links(language_of(request), token).exists():
            context = {
                "heading": _("This link no longer works"),
                "detail": _("It has been used, or a later start of the site printed a new one."),
            }
            return render(request, "error.html", context, status=410)
        # allauth sends a signed-in visitor elsewhere; here their account becomes the coordinator.
        signed_in = request.user.is_authenticated
        response: HttpResponseBase = (
            render(request, self.template_name) if signed_in else super().dispatch(request)
        )
        if isinstance(request.user, Account) and request.method == "POST":
            setup.redeem(language_of(request), token, request.user)
            return redirect("overview")
        return response


@page_for(Role.VOLUNTEER)
def consent(
    request: HttpRequest, actor: Actor, speaker: UUID | None = None, is_new: bool = False
) -> HttpResponse:
    """Ask for the consent of the account's own voice, of a new speaker, or of one in its care."""
    if speaker:
        voice = get_object_or_404(actor.speakers, uuid=speaker)
    elif is_new:
        voice = Speaker(carer=actor.account)
    else:
        own = actor.speakers.filter(account=actor.account).first()
        voice = own or Speaker(account_id=actor.account.pk)
    context = {"form": ConsentForm(instance=voice), "speaker": voice, "version": VERSION}
    return render(request, "community/consent.html", context)


@page_for(Role.VOLUNTEER)
def edit_speaker(request: HttpRequest, actor: Actor, speaker: UUID) -> HttpResponse:
    voice = get_object_or_404(actor.speakers, uuid=speaker)
    form = SpeakerForm(request.POST if request.method == "POST" else None, instance=voice)
    if form.is_valid():
        form.save()
        messages.success(request, _("Saved."))
        return redirect("me")
    has_spoken = voice.consents.exclude(spoken=b"").exists()
    context = {
        "form": form,
        "speaker": voice,
        "has_consented": has_consented(voice),
        "has_spoken": has_spoken,
    }
    return render(request, "community/speaker.html", context)


@page_for(Role.COORDINATOR)
def people(request: HttpRequest, actor: Actor) -> HttpResponse:
    search = tidy(request.GET.get("q", ""))
    members = Account.objects.filter(is_active=True, memberships__language=actor.language)
    accounts = (
        members.annotate(role=F("memberships__role"))
        .filter(username__contains=search.lower())
        .order_by("-role", "-pk")
    )
    page = Paginator(accounts, 50).get_page(request.GET.get("page"))
    context = {"page": page, "search": search, "roles": Role.choices}
    return render(request, "community/people.html", context)


@require_POST
@page_for(Role.COORDINATOR)
def change_role(request: HttpRequest, actor: Actor, account: int, role: int) -> HttpResponse:
    if role not in Role.values:
        raise Http404
    person = actor.member(account)
    set_role(actor, person, Role(role))
    names = {"name": person.username, "role": Role(role).label}
    messages.success(request, _("%(name)s now has the role: %(role)s.") % names)
    return redirect("home" if person == actor.account else "people")
