"""Who is acting, in which language and role."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import wraps
from typing import Any, Concatenate, cast

from django.contrib.auth.views import redirect_to_login
from django.db.models import Q, QuerySet
from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import get_object_or_404, render
from django.utils.translation import gettext as _

from community import prepared
from community.models import Account, Language, Membership, Role, Speaker
from community.refusals import RefusedError
from community.site import language_of


@prepared.column
def _role(account: Account, language: Language) -> QuerySet[Membership, int]:
    own = Membership.objects.filter(account=account, language=language)
    return own.values_list("role", flat=True)


@dataclass(frozen=True)
class Actor:
    account: Account
    language: Language
    role: Role

    @classmethod
    def of(cls, account: Account, language: Language) -> Actor:
        return cls(account, language, Role(*_role(account, language) or [Role.VOLUNTEER]))

    @property
    def is_validator(self) -> bool:
        return self.role >= Role.VALIDATOR

    @property
    def is_coordinator(self) -> bool:
        return self.role >= Role.COORDINATOR

    @property
    def leads_site(self) -> bool:
        return self.is_coordinator and self.language.is_first

    @property
    def speakers(self) -> QuerySet[Speaker]:
        """This account's own voice, and those that it looks after."""
        return Speaker.objects.filter(Q(account=self.account) | Q(carer=self.account))

    def require(self, role: Role) -> None:
        if self.role < role:
            message = (
                _("This is for validators. To become one, ask a coordinator.")
                if role == Role.VALIDATOR
                else _("This is for coordinators.")
            )
            raise RefusedError(message, "role", 403)

    def require_site_lead(self) -> None:
        if not self.leads_site:
            message = _("This is for the coordinators of the site's first language.")
            raise RefusedError(message, "other_language", 403)

    def member(self, account_id: int) -> Account:
        """Return someone who takes part in this language."""
        return get_object_or_404(Account, pk=account_id, memberships__language=self.language)


def actor_of(request: HttpRequest) -> Actor:
    """Return the actor of a signed-in request."""
    if "actor" not in vars(request):
        account, language = cast(Account, request.user), language_of(request)
        if not (role := _role(account, language)):
            language.memberships.get_or_create(account=account, defaults={"role": Role.VOLUNTEER})
        vars(request)["actor"] = Actor(account, language, Role(*role or [Role.VOLUNTEER]))
    return cast(Actor, vars(request)["actor"])


def public[View: Callable[..., Any]](view: View) -> View:
    """State that anyone may open a view. A test fails on one that states nothing."""
    vars(view)["role"] = None
    return view


def page_for[**P](
    role: Role, largest_body: Callable[[Actor], int] = lambda actor: 0
) -> Callable[
    [Callable[Concatenate[HttpRequest, Actor, P], HttpResponseBase]],
    Callable[..., HttpResponseBase],
]:
    """Open a view to a role and those above it. It gets the actor; a refusal becomes a page.

    `largest_body` raises the usual limit, for those who may open it.
    """

    def limit(request: HttpRequest) -> int:
        is_let_in = request.user.is_authenticated and actor_of(request).role >= role
        return largest_body(actor_of(request)) if is_let_in else 0

    def decorate(view: Callable[..., HttpResponseBase]) -> Callable[..., HttpResponseBase]:
        @wraps(view)
        def guarded(request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponseBase:
            if not request.user.is_authenticated:
                return redirect_to_login(request.get_full_path())
            try:
                actor_of(request).require(role)
                response = view(request, actor_of(request), *args, **kwargs)
            except RefusedError as refusal:
                context = {"heading": _("That cannot be done"), "detail": str(refusal)}
                return render(request, "error.html", context, status=refusal.status)
            # The phone is shared: its Back button must not show this to the next person.
            response.headers.setdefault("Cache-Control", "private, no-store")
            return response

        vars(guarded).update(role=role, largest_body=limit)
        return guarded

    return decorate
