from django import forms
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext_lazy as _
from django.views.decorators.http import require_POST

from community import tokens
from community.access import Actor, page_for
from community.models import Role
from community.refusals import shown_in


class TokenForm(forms.Form):
    name = forms.CharField(label=_("Which program is it for?"), max_length=60)


@page_for(Role.VOLUNTEER)
def page(request: HttpRequest, actor: Actor) -> HttpResponse:
    form, secret = TokenForm(request.POST if request.method == "POST" else None), ""
    if form.is_valid():
        with shown_in(form):
            secret, form = tokens.create(actor.account, form.cleaned_data["name"]), TokenForm()
    context = {"form": form, "secret": secret, "tokens": tokens.of(actor.account)}
    return render(request, "community/tokens.html", context)


@require_POST
@page_for(Role.VOLUNTEER)
def remove(request: HttpRequest, actor: Actor, key: int) -> HttpResponse:
    actor.account.tokens.filter(pk=key).delete()
    return redirect("tokens")
