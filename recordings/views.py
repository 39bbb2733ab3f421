from uuid import UUID

from django.core.paginator import Paginator
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse

from community.access import Actor, page_for
from community.consent import has_consented
from community.models import Role, Speaker
from community.refusals import RefusedError
from recordings.forms import PromptsForm
from recordings.intake import LONGEST_MS
from recordings.models import Kind, Prompt
from recordings.prompt_import import import_prompts
from speech.spelling import tidy


def _chosen_speaker(request: HttpRequest, actor: Actor) -> Speaker | None:
    if "speaker" not in request.GET:
        return actor.speakers.filter(account=actor.account).first()
    try:
        return get_object_or_404(actor.speakers, uuid=UUID(request.GET["speaker"]))
    except ValueError as error:
        raise Http404 from error


@page_for(Role.VOLUNTEER)
def record(request: HttpRequest, actor: Actor, kind: Kind) -> HttpResponse:
    speaker = _chosen_speaker(request, actor)
    if speaker is None or not has_consented(speaker):
        consent = reverse("consent", args=[speaker.uuid] if speaker else [])
        return redirect(consent + ("?then=answer" if kind == Kind.QUESTION else ""))
    context = {"speaker": speaker, "kind": kind.value, "longest_ms": LONGEST_MS[kind]}
    return render(request, "recordings/record.html", context)


@page_for(Role.COORDINATOR)
def prompts(request: HttpRequest, actor: Actor) -> HttpResponse:
    form = PromptsForm(request.POST, request.FILES) if request.method == "POST" else PromptsForm()
    outcome = None
    if form.is_valid():
        kind, source = Kind(form.cleaned_data["kind"]), form.cleaned_data["source"]
        try:
            outcome = import_prompts(actor.language, *form.content(), kind, source)
        except RefusedError as refusal:
            form.add_error(None, str(refusal))
        else:
            if not outcome.problems:
                form = PromptsForm()
    search = tidy(request.GET.get("q", ""))
    listed = Prompt.objects.filter(
        language=actor.language, is_listed=True, text__icontains=search
    ).order_by("-pk")
    page = Paginator(listed, 30).get_page(request.GET.get("page"))
    context = {"form": form, "outcome": outcome, "page": page, "search": search}
    return render(request, "recordings/prompts.html", context)
