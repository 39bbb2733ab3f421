"""The page where coordinators settle the spelling."""

from typing import Any

from django import forms
from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext_lazy as _
from django.views.decorators.http import require_POST

from community.access import Actor, page_for
from community.models import Role, SpellingRule
from community.refusals import RefusedError
from speech.convention import Rule
from speech.spelling import tidy
from validation import vocabulary

_AS_TYPED = {"autocapitalize": "none", "autocomplete": "off", "spellcheck": "false"}


class LettersField(forms.CharField):
    def __init__(self, label: Any) -> None:
        super().__init__(label=label, max_length=60, widget=forms.TextInput(_AS_TYPED))

    def to_python(self, value: Any) -> str:
        """People mark a prefix or a suffix with a hyphen."""
        return tidy(value or "").casefold().strip("-")

    def validate(self, value: str) -> None:
        super().validate(value)
        if not value.replace("'", "").isalpha():
            raise forms.ValidationError(_("Use only letters, with no spaces."))


class RuleForm(forms.Form):
    written = LettersField(_("Where people write"))
    becomes = LettersField(_("Use instead"))
    scope = forms.ChoiceField(label=_("As"), choices=SpellingRule.Scope.choices)


@page_for(Role.COORDINATOR)
def spelling(request: HttpRequest, actor: Actor) -> HttpResponse:
    language, given = actor.language, request.POST if request.method == "POST" else request.GET
    form, words = RuleForm(given if "written" in given else None), vocabulary.words_of(language)
    changes = None
    try:
        if form.is_valid() and request.method == "POST":
            vocabulary.add_rule(actor, Rule(**form.cleaned_data))
            messages.success(request, _("Saved."))
            return redirect("spelling")
        if form.is_valid():
            changes = vocabulary.preview(language, Rule(**form.cleaned_data), words)
    except RefusedError as refusal:
        form.add_error(None, str(refusal))
    listed: list[Any] = (
        vocabulary.variants(words, language.convention()) if changes is None else changes
    )
    context = {
        "form": form,
        "is_preview": changes is not None,
        "page": Paginator(listed, 25).get_page(request.GET.get("page")),
        "rules": language.spelling_rules.order_by("written", "scope"),
    }
    return render(request, "validation/spelling.html", context)


@require_POST
@page_for(Role.COORDINATOR)
def remove_rule(request: HttpRequest, actor: Actor, rule: int) -> HttpResponse:
    actor.language.spelling_rules.filter(pk=rule).delete()
    messages.success(request, _("Saved."))
    return redirect("spelling")
