from django.contrib import messages
from django.contrib.auth import login
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from community import cards, qr
from community.access import Actor, page_for, public
from community.models import Account, Role
from community.refusals import RefusedError
from speech.spelling import tidy

MOST_CARDS = 500


def _card(request: HttpRequest, actor: Actor, name: str, account: Account) -> dict[str, str]:
    url = request.build_absolute_uri(reverse("card", args=[cards.issue(actor, account)]))
    return {"name": name, "username": account.username, "url": url, "qr": qr.svg(url)}


def sheet(request: HttpRequest, actor: Actor, people: list[tuple[str, Account]]) -> HttpResponse:
    """Issue a card to each, and return the page that prints them."""
    context = {"cards": [_card(request, actor, *person) for person in people]}
    return render(request, "community/cards.html", context)


@require_POST
@page_for(Role.COORDINATOR)
@transaction.atomic
def print_cards(request: HttpRequest, actor: Actor, account: int | None = None) -> HttpResponse:
    """Make a card for one account, or an account and a card for each name that was typed."""
    if account:
        person = actor.member(account)
        people = [(person.username, person)]
    else:
        names = [
            name[:60] for line in request.POST.get("names", "").splitlines() if (name := tidy(line))
        ]
        if not 0 < len(names) <= MOST_CARDS:
            raise RefusedError(_("Type between 1 and 500 names, one on each line."), "names")
        people = list(zip(names, cards.new_accounts(actor.language, names), strict=True))
    return sheet(request, actor, people)


@require_POST
@page_for(Role.COORDINATOR)
def revoke(request: HttpRequest, actor: Actor, account: int) -> HttpResponse:
    cards.revoke(actor, actor.member(account))
    messages.success(request, _("The card no longer works, and whoever used it is signed out."))
    return redirect("people")


@require_POST
@page_for(Role.COORDINATOR)
def new_password(request: HttpRequest, actor: Actor, account: int) -> HttpResponse:
    person = actor.member(account)
    context = {"person": person, "password": cards.reset_password(actor, person)}
    return render(request, "community/new_password.html", context)


@public
@never_cache
def sign_in(request: HttpRequest, code: str) -> HttpResponse:
    """It takes a tap, so that an app which previews the link signs nobody in."""
    if (account := cards.holder(code)) is None:
        context = {
            "heading": _("This card no longer works"),
            "detail": _("Ask a coordinator for a new one."),
        }
        return render(request, "error.html", context, status=410)
    if request.method != "POST":
        return render(request, "community/card.html", {"holder": account})
    login(request, account)
    return redirect("read")
