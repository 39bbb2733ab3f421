"""The coordinator's pages of prompts."""

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from community import previews
from community.access import Actor, page_for
from community.models import Role
from community.refusals import shown_in
from recordings import prompt_editing, prompt_import
from recordings.forms import CorrectionForm, PromptsForm
from speech.spelling import tidy


@page_for(Role.COORDINATOR)
def prompts(request: HttpRequest, actor: Actor) -> HttpResponse:
    form = PromptsForm(request.POST, request.FILES) if request.method == "POST" else PromptsForm()
    if form.is_valid():
        file = form.to_hold(actor, f"prompts-{actor.language.pk}")
        with shown_in(form):
            batch = prompt_import.read(
                actor.language, bytes(file.content), file.name, **file.options
            )
            return previews.show(request, file, batch.preview, reverse("prompts"))
    search = tidy(request.GET.get("q", ""))
    listed = prompt_editing.editable(actor).filter(text__icontains=search).order_by("-pk")
    page = Paginator(listed, 30).get_page(request.GET.get("page"))
    context = {"form": form, "page": page, "search": search}
    return render(request, "recordings/prompts.html", context)


@require_POST
@page_for(Role.COORDINATOR)
def load(request: HttpRequest, actor: Actor, held: int) -> HttpResponse:
    with previews.taken(actor, f"prompts-{actor.language.pk}", held) as file:
        done = prompt_import.import_prompts(
            actor.language, bytes(file.content), file.name, **file.options
        )
    messages.success(request, done.summary)
    return redirect("prompts")


@page_for(Role.COORDINATOR)
def edit(request: HttpRequest, actor: Actor, prompt: int) -> HttpResponse:
    found = get_object_or_404(prompt_editing.editable(actor), pk=prompt)
    sent = request.POST if request.method == "POST" else None
    form = CorrectionForm(sent, initial={"text": found.text, "domain": found.domain})
    if form.is_valid():
        with shown_in(form, "text"):
            corrected = prompt_editing.correct(actor, prompt, **form.cleaned_data)
            messages.success(request, _("Saved."))
            if hasattr(found, "spoken") and not hasattr(corrected, "spoken"):
                messages.warning(request, _("Record its spoken version again, with the new words."))
            return redirect("prompts")
    return render(request, "recordings/prompt.html", {"form": form, "prompt": found})


@require_POST
@page_for(Role.COORDINATOR)
def retire(request: HttpRequest, actor: Actor, prompt: int, is_retired: bool) -> HttpResponse:
    prompt_editing.set_retired(actor, prompt, is_retired)
    messages.success(request, _("Saved."))
    return redirect("prompts")
