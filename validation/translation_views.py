"""Volunteers write or say another language's sentence in this one."""

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext_lazy as _
from django.views.decorators.http import require_safe

from community.access import Actor, page_for
from community.models import Role
from community.refusals import shown_in
from community.site import other_languages
from recordings import pairing
from recordings.models import Kind
from recordings.views import recording_page
from validation import proposals


class TranslationForm(forms.Form):
    text = forms.CharField(
        label=_("Your translation"), widget=forms.Textarea({"rows": 3, "spellcheck": "false"})
    )
    is_given = forms.BooleanField(
        label=_("These are my own words, and I give them to everyone for any use (CC0)")
    )


@page_for(Role.VOLUNTEER)
def translate(request: HttpRequest, actor: Actor, prompt: int = 0) -> HttpResponse:
    sentences = pairing.to_translate(actor.language)
    sentence = get_object_or_404(sentences, pk=prompt) if prompt else proposals.to_translate(actor)
    form = TranslationForm(request.POST if prompt and request.method == "POST" else None)
    if sentence and form.is_valid():
        with shown_in(form, "text"):
            proposals.translate(actor, sentence, form.cleaned_data["text"])
            messages.success(request, _("Thank you. A validator will look at them."))
            return redirect("translate")
    context = {
        "form": form,
        "sentence": sentence,
        "other_languages": other_languages(actor.language),
    }
    return render(request, "validation/translate.html", context)


@require_safe
@page_for(Role.VOLUNTEER)
def say(request: HttpRequest, actor: Actor, prompt: int) -> HttpResponse:
    sentence = get_object_or_404(pairing.to_translate(actor.language), pk=prompt)
    question = pairing.question_for(sentence, actor.language)
    only = {"id": question.pk, "text": sentence.text, "spoken": None}
    return recording_page(
        request, actor, Kind.QUESTION, only=only, written_in=sentence.language.code
    )
