"""The coordinator's page of models, and the public benchmark."""

from typing import Any

from django import forms
from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext_lazy as _
from django.views.decorators.http import require_POST, require_safe

from asr_worker import curves, work
from asr_worker.engine.sources import public_name
from asr_worker.evaluation.results import FORMAT
from asr_worker.models import TrainingRun
from asr_worker.retraining import runs
from asr_worker.training import recipes
from community.access import Actor, page_for, public
from community.models import Role
from community.site import site_language

_RUNS_SHOWN, _MOST_MINUTES = 10, 7 * 24 * 60


class RunForm(forms.Form):
    minutes = forms.IntegerField(
        label=_("Minutes that it may take"),
        help_text=_("Longer is better: a night has 480. Drafts come more slowly meanwhile."),
        initial=480,
        min_value=1,
        max_value=_MOST_MINUTES,
    )
    recipe = forms.ChoiceField(
        label=_("What it learns from"),
        initial=recipes.QUICK,
        widget=forms.RadioSelect,
        choices={
            recipes.QUICK: _("Checked text. This suits any server."),
            recipes.VALIDATED: _("Checked text, with more weight on answers. This needs a GPU."),
            recipes.SILVER: _("The same, and machine drafts too. This needs a GPU."),
        },
    )


@page_for(Role.COORDINATOR)
def models(request: HttpRequest, actor: Actor) -> HttpResponse:
    actor.require_site_lead()
    form = RunForm(request.POST if request.method == "POST" else None)
    if form.is_valid():
        runs.start(actor, **form.cleaned_data)
        return redirect("models")
    model, own = work.current_model(), TrainingRun.objects.filter(language=actor.language)
    shown = list(own.select_related("language").defer("recordings").order_by("-pk")[:_RUNS_SHOWN])
    origin = own.filter(model=model).first()
    context = {
        "form": form,
        "model": model,
        "name": public_name(model.name),
        "withdrawn": runs.withdrawn_from(origin) if origin else 0,
        "earlier": {each.pk: public_name(each.name) for each in runs.earlier()},
        "awaiting": list(runs.awaiting().values_list("pk", flat=True)),
        "is_busy": bool(shown) and not shown[0].finished_at,
        "runs": shown,
        "curves": curves.svg(shown[0].points, "CER") if shown and shown[0].points else "",
    }
    return render(request, "asr_worker/models.html", context)


@require_POST
@page_for(Role.COORDINATOR)
def stop(request: HttpRequest, actor: Actor, run: int) -> HttpResponse:
    runs.stop(actor, run)
    return redirect("models")


@require_POST
@page_for(Role.COORDINATOR)
def use(request: HttpRequest, actor: Actor, model: int) -> HttpResponse:
    runs.use(actor, model)
    messages.success(request, _("This model writes the drafts from now on."))
    return redirect("models")


def _tested() -> list[TrainingRun]:
    tested = TrainingRun.objects.filter(language=site_language(), test__isnull=False)
    return list(tested.only("test", "finished_at").order_by("-pk")[:_RUNS_SHOWN])


def _latest(tested: list[TrainingRun]) -> list[Any]:
    return [each.test for each in tested[:1]]


@public
@require_safe
def benchmark(request: HttpRequest) -> HttpResponse:
    tested, in_use = _tested(), public_name(work.current_model().name)
    context = {"sets": _latest(tested), "runs": tested, "in_use": in_use}
    return render(request, "asr_worker/benchmark.html", context)


@public
@require_safe
def benchmark_json(request: HttpRequest) -> HttpResponse:
    if not (sets := _latest(_tested())):
        raise Http404
    return JsonResponse({"format": FORMAT, "sets": sets})
