from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from community.access import Actor, page_for
from community.models import Role
from validation import queues, reports
from validation.api import SegmentSerializer
from validation.forms import RulesForm


@page_for(Role.VALIDATOR)
def listen(request: HttpRequest, actor: Actor) -> HttpResponse:
    by_ear = actor.speakers.filter(account=actor.account, by_ear=True).exists()
    # On a first visit, this saves a slow link one round trip.
    first = SegmentSerializer(queues.next_to_judge(actor, 1, by_ear=by_ear), many=True).data
    return render(request, "validation/listen.html", {"by_ear": by_ear, "first": first})


@page_for(Role.COORDINATOR)
def ties(request: HttpRequest, actor: Actor) -> HttpResponse:
    return render(request, "validation/listen.html", {"ties_only": True, "first": []})


@page_for(Role.VALIDATOR)
def write(request: HttpRequest, actor: Actor) -> HttpResponse:
    return render(request, "validation/write.html")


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
def rules(request: HttpRequest, actor: Actor) -> HttpResponse:
    form = RulesForm(request.POST if request.method == "POST" else None, instance=actor.language)
    if form.is_valid():
        form.save()
        messages.success(request, _("Saved."))
        return redirect("rules")
    return render(request, "validation/rules.html", {"form": form})
