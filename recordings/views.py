from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from community.access import Actor, page_for
from community.models import Role
from community.refusals import RefusedError
from community.speaker_api import speakers_of
from recordings.forms import PromptsForm
from recordings.intake import LONGEST_MS
from recordings.models import Kind, Prompt
from recordings.prompt_import import import_prompts
from speech.spelling import tidy


@page_for(Role.VOLUNTEER)
def record(request: HttpRequest, actor: Actor, kind: Kind) -> HttpResponse:
    """The phone keeps this page and chooses the speaker, so that it works with no connection."""
    context = {"speakers": speakers_of(actor), "kind": kind.value, "longest_ms": LONGEST_MS[kind]}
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
