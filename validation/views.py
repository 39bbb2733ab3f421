import re

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from community.access import Actor, page_for
from community.models import Role
from recordings.models import Kind, Recording
from recordings.playback import audible_to
from validation import listening, queues, reports, trust
from validation.api import SegmentSerializer
from validation.forms import RulesForm


@page_for(Role.VALIDATOR)
def listen(request: HttpRequest, actor: Actor) -> HttpResponse:
    by_ear = actor.speakers.filter(account=actor.account, by_ear=True).exists()
    # On a first visit, this saves a slow link one round trip.
    first = SegmentSerializer(listening.first_free(actor, by_ear), many=True).data
    return render(request, "validation/listen.html", {"by_ear": by_ear, "first": first})


@page_for(Role.COORDINATOR)
def ties(request: HttpRequest, actor: Actor) -> HttpResponse:
    return render(request, "validation/listen.html", {"ties_only": True, "first": []})


@page_for(Role.VALIDATOR)
def write(request: HttpRequest, actor: Actor) -> HttpResponse:
    if not (asked := request.GET.get("segment")):
        return render(request, "validation/write.html")
    only = int(asked) if re.fullmatch(r"[0-9]{1,18}", asked) else 0
    answer = get_object_or_404(audible_to(actor), segments=only, kind=Kind.QUESTION)
    is_reported = answer.state == Recording.State.REPORTED
    back = reverse("reports") if is_reported else reverse("answer_texts", args=[answer.uuid])
    return render(request, "validation/write.html", {"only": str(only), "back": back})


@page_for(Role.COORDINATOR)
def open_reports(request: HttpRequest, actor: Actor) -> HttpResponse:
    waiting = reports.open_reports(actor.language).select_related("prompt", "recording", "reporter")
    page = Paginator(waiting.order_by("pk"), 20).get_page(request.GET.get("page"))
    return render(request, "validation/reports.html", {"page": page})


@require_POST
@page_for(Role.COORDINATOR)
def decide(request: HttpRequest, actor: Actor, report: int, uphold: bool) -> HttpResponse:
    reports.decide(actor, report, uphold)
    messages.success(request, _("Saved."))
    return redirect("reports")


@page_for(Role.COORDINATOR)
def listeners(request: HttpRequest, actor: Actor) -> HttpResponse:
    page = Paginator(trust.standings(actor.language), 30).get_page(request.GET.get("page"))
    suspects = queues.awaiting_listeners(actor.language).filter(is_suspect=True).count()
    return render(request, "validation/listeners.html", {"page": page, "suspects": suspects})


@require_POST
@page_for(Role.COORDINATOR)
def suspend(request: HttpRequest, actor: Actor, account: int, is_undone: bool) -> HttpResponse:
    person = actor.member(account)
    (trust.reinstate if is_undone else trust.suspend)(actor, person)
    messages.success(request, _("Saved."))
    return redirect("listeners")


@page_for(Role.COORDINATOR)
def rules(request: HttpRequest, actor: Actor) -> HttpResponse:
    form = RulesForm(request.POST if request.method == "POST" else None, instance=actor.language)
    if form.is_valid():
        form.save()
        messages.success(request, _("Saved."))
        return redirect("rules")
    return render(request, "validation/rules.html", {"form": form})
