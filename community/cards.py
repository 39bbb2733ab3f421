"""Ways in for people with no e-mail: a printed card, or a new password from a coordinator."""

import hashlib
import secrets

from django.db.models import Q
from django.utils.crypto import get_random_string
from django.utils.text import slugify
from django.utils.translation import gettext as _

from community.access import Actor
from community.models import Account, Role
from community.refusals import RefusedError


def _digest(code: str) -> str:
    return hashlib.sha256(code.encode()).hexdigest()


def _require_in_reach(actor: Actor, account: Account) -> None:
    """A way into an account must give a coordinator no power that they lack."""
    actor.require(Role.COORDINATOR)
    elsewhere = ~Q(language=actor.language) & Q(role__gt=Role.VOLUNTEER)
    if (
        account.is_staff
        or account.memberships.filter(elsewhere | Q(role=Role.COORDINATOR)).exists()
    ):
        raise RefusedError(
            _("Only the site's operator can open this account."), "out_of_reach", 403
        )


def new_account(name: str) -> Account:
    stem = slugify(name, allow_unicode=True)[:40] or "runa"
    username, number = stem, 1
    while Account.objects.filter(username=username).exists():
        username = f"{stem}{(number := number + 1)}"
    return Account.objects.create_user(username)


def issue(actor: Actor, account: Account) -> str:
    """Return the code of a new card, which replaces any other. Only its digest is kept."""
    _require_in_reach(actor, account)
    code = secrets.token_urlsafe(16)
    account.card = _digest(code)
    account.save(update_fields=["card"])
    return code


def revoke(actor: Actor, account: Account) -> None:
    actor.require(Role.COORDINATOR)
    if account.card:
        # Not blank, or the sessions from before the first card would come back to life.
        account.card = secrets.token_hex(8)
    account.save(update_fields=["card"])


def holder(code: str) -> Account | None:
    return Account.objects.filter(card=_digest(code), is_active=True).first()


def reset_password(actor: Actor, account: Account) -> str:
    """Return a new password that is easy to say and to type."""
    _require_in_reach(actor, account)
    password = "".join(get_random_string(1, letters) for letters in ["kmnpqrstwy", "aiu"] * 5)
    password += get_random_string(3, "23456789")
    account.set_password(password)
    account.save(update_fields=["password"])
    return password
