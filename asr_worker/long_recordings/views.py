"""The coordinator's pages of long recordings, and the validator's page for their lines."""

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST, require_safe

from asr_worker import work
from asr_worker.long_recordings import batches, checking
from asr_worker.long_recordings.forms import DedicationForm, UploadForm, VerdictForm
from asr_worker.long_recordings.models import Line, LongRecording
from community.access import Actor, page_for
from community.models import Role
from community.refusals import shown_in

State = LongRecording.State


@page_for(Role.COORDINATOR, largest_body=lambda actor: batches.LARGEST_UPLOAD)
def long_recordings(request: HttpRequest, actor: Actor) -> HttpResponse:
    form = UploadForm(*(request.POST, request.FILES) if request.method == "POST" else ())
    if form.is_valid():
        sent, lines = form.cleaned_data, []
        with shown_in(form, "text"):
            lines = batches.read_text(sent["text"], sent["speakers"]) if sent["text"] else []
        if not form.errors:
            with shown_in(form, "sound"):
                long = batches.upload(
                    actor, sent["sound"], form.source(), sent["speakers"], lines, sent["work"]
                )
                return redirect("long_recording", long.pk)
    page = Paginator(batches.of(actor).order_by("-pk"), 20).get_page(request.GET.get("page"))
    return render(request, "asr_worker/long_recordings.html", {"form": form, "page": page})


@page_for(Role.COORDINATOR)
def long_recording(request: HttpRequest, actor: Actor, long: int) -> HttpResponse:
    found = get_object_or_404(batches.of(actor), pk=long)
    form = DedicationForm(request.POST if request.method == "POST" else None)
    if form.is_valid():
        batches.dedicate(actor, long, form.cleaned_data["dedication"])
        return redirect("long_recording", long)
    tally, status = checking.tally(found), request.GET.get("status")
    lines = found.lines.filter(status=status) if status in Line.Status.values else found.lines.all()
    is_cutting = found.state == State.ACCEPTED and found.file and tally.cut < tally.usable
    context = {
        "long": found,
        "form": form,
        "tally": tally,
        "model": work.current_model(),
        "is_aligned": found.state in (State.CHECKING, State.ACCEPTED),
        "is_busy": is_cutting or found.state in (State.WAITING, State.ALIGNING),
        "page": Paginator(lines.order_by("pk"), 30).get_page(request.GET.get("page")),
    }
    return render(request, "asr_worker/long_recording.html", context)


@require_POST
@page_for(Role.COORDINATOR)
def accept(request: HttpRequest, actor: Actor, long: int) -> HttpResponse:
    batches.accept(actor, long)
    return redirect("long_recording", long)


@require_POST
@page_for(Role.COORDINATOR)
def delete(request: HttpRequest, actor: Actor, long: int) -> HttpResponse:
    if not request.POST.get("is_sure"):
        return redirect("long_recording", long)
    batches.delete(actor, long)
    messages.success(request, _("Deleted."))
    return redirect("long_recordings")


@page_for(Role.VALIDATOR)
def check_line(request: HttpRequest, actor: Actor, line: int = 0) -> HttpResponse:
    shown = (
        get_object_or_404(checking.audible(actor), pk=line) if line else checking.next_line(actor)
    )
    form = VerdictForm(request.POST if line and request.method == "POST" else None)
    if form.is_valid():
        with shown_in(form):
            checking.judge(actor, line, **form.cleaned_data)
            return redirect(f"{reverse('check_lines')}?after={line}")
    after = request.GET.get("after", "")
    own = checking.audible(actor).filter(listener=actor.account)
    context = {
        "line": shown,
        "form": form,
        "left": checking.waiting(actor.language).count(),
        "before": own.filter(pk=after).first() if after.isdecimal() else None,
    }
    return render(request, "asr_worker/check_line.html", context)


@require_safe
@page_for(Role.VALIDATOR)
def excerpt(request: HttpRequest, actor: Actor, line: int) -> HttpResponse:
    found = get_object_or_404(checking.audible(actor), pk=line)
    return HttpResponse(bytes(found.excerpt.mp3), "audio/mpeg")
