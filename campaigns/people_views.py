"""The coordinator's list of participants, and loading a roster."""

from collections import Counter
from collections.abc import Callable

from django import forms
from django.contrib import messages
from django.core.paginator import Paginator
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from campaigns import enrolment, rosters, standings
from campaigns.access import campaign_page
from campaigns.forms import ParticipantForm
from campaigns.models import Campaign, Participant
from campaigns.standings import Standing
from community import card_views, previews
from community.access import Actor
from community.audit import Action
from community.models import Role
from community.refusals import RefusedError, shown_in
from speech.spelling import folded, tidy

_ON_A_PAGE = 400


@campaign_page(Role.COORDINATOR)
def people(request: HttpRequest, actor: Actor, campaign: Campaign) -> HttpResponse:
    everyone = standings.tally(campaign).standings
    lacking = enrolment.lacking_role(campaign)
    groups: dict[str, tuple[str, Callable[[Standing], object]]] = {
        "": (_("All"), lambda each: True),
        "waiting": (_("To confirm"), lambda e: e.person.state == Participant.State.REGISTERED),
        "role": (_("To name as validators"), lambda each: each.person.pk in lacking),
        "stalled": (_("Stalled"), lambda each: each.is_stalled),
        "finished": (_("Have finished"), lambda each: each.finished),
    }
    group, search = request.GET.get("show", ""), tidy(request.GET.get("q", ""))
    names = {each.person.pk: folded(each.person.name) for each in everyone}
    sought, uses = folded(search), Counter(names.values())
    shown = [
        e
        for e in filter(groups.get(group, groups[""])[1], everyone)
        if sought in names[e.person.pk]
    ]
    shown.sort(key=lambda each: names[each.person.pk])
    context = {
        "campaign": campaign,
        "groups": [
            (key, name, len([*filter(test, everyone)])) for key, (name, test) in groups.items()
        ],
        "group": group,
        "search": search,
        "lacking": lacking,
        "namesakes": {pk for pk, name in names.items() if uses[name] > 1},
        "page": Paginator(shown, _ON_A_PAGE).get_page(request.GET.get("page")),
    }
    return render(request, "campaigns/people.html", context)


class ChoiceForm(forms.Form):
    chosen = forms.ModelMultipleChoiceField(Participant.objects.only("pk"))
    action = forms.ChoiceField(choices=[(e, e) for e in ("confirm", "decline", "role", "cards")])


@require_POST
@campaign_page(Role.COORDINATOR)
@transaction.atomic
def act(request: HttpRequest, actor: Actor, campaign: Campaign) -> HttpResponse:
    if not (form := ChoiceForm(request.POST)).is_valid():
        messages.error(request, _("Tick some people first."))
        return redirect("participants", campaign.pk)
    ids, action = {each.pk for each in form.cleaned_data["chosen"]}, form.cleaned_data["action"]
    if action == "cards":
        if not (chosen := enrolment.without_way_in(campaign, ids)):
            raise RefusedError(_("All of these people have a password or a card."), "cards", 409)
        return card_views.sheet(request, actor, chosen)
    if action == "role":
        changed = enrolment.name_validators(actor, campaign, ids)
    else:
        changed = enrolment.decide(actor, campaign, ids, action == "confirm")
    messages.success(request, _("People changed: %(number)d.") % {"number": changed})
    return redirect("participants", campaign.pk)


@campaign_page(Role.COORDINATOR)
def person(
    request: HttpRequest, actor: Actor, campaign: Campaign, participant: int
) -> HttpResponse:
    found = get_object_or_404(campaign.participants, pk=participant)
    (standing,) = standings.tally(campaign, campaign.participants.filter(pk=participant)).standings
    form = ParticipantForm(request.POST if request.method == "POST" else None, instance=found)
    if form.is_valid():
        found.save(update_fields=form.fields)
        enrolment.log(actor, Action.EDITED, found, campaign.name)
        messages.success(request, _("Saved."))
        return redirect("participants", campaign.pk)
    context = {"campaign": campaign, "standing": standing, "form": form}
    return render(request, "campaigns/person.html", context)


@campaign_page(Role.COORDINATOR)
def roster(request: HttpRequest, actor: Actor, campaign: Campaign) -> HttpResponse:
    form = previews.ListForm(*(request.POST, request.FILES) if request.method == "POST" else ())
    if form.is_valid():
        file = form.to_hold(actor, f"roster-{campaign.pk}")
        with shown_in(form):
            batch = rosters.read(campaign, bytes(file.content), file.name)
            return previews.show(
                request, file, batch.preview, reverse("roster", args=[campaign.pk])
            )
    return render(request, "campaigns/roster.html", {"campaign": campaign, "form": form})


@require_POST
@campaign_page(Role.COORDINATOR)
def load(request: HttpRequest, actor: Actor, campaign: Campaign, held: int) -> HttpResponse:
    with previews.taken(actor, f"roster-{campaign.pk}", held) as file:
        done = rosters.load(actor, campaign, bytes(file.content), file.name)
    messages.success(request, done.summary)
    return redirect("participants", campaign.pk)
