"""Ways in for people with no e-mail: a printed card, or a new password from a coordinator."""

import hashlib
import secrets
from collections import defaultdict
from collections.abc import Iterator
from itertools import count

from django.contrib.auth.hashers import make_password
from django.db.models import Q
from django.utils.crypto import get_random_string
from django.utils.text import slugify
from django.utils.translation import gettext as _

from community import audit
from community.access import Actor
from community.models import Account, Language, Membership, Role
from community.refusals import RefusedError


def _digest(code: str) -> str:
    return hashlib.sha256(code.encode()).hexdigest()


def _require_in_reach(actor: Actor, account: Account) -> None:
    """A way into an account must give a coordinator no power that they lack."""
    actor.require(Role.COORDINATOR)
    led = actor.account.memberships.filter(role=Role.COORDINATOR).values("language")
    beyond = ~Q(language__in=led) | Q(role=Role.COORDINATOR)
    if account.is_staff or account.memberships.filter(beyond).exists():
        raise RefusedError(
            _("Only the site's operator can open this account."), "out_of_reach", 403
        )


def new_accounts(language: Language, names: list[str]) -> list[Account]:
    """Return a volunteer's account for each name, with no password."""
    taken, accounts = set(Account.objects.values_list("username", flat=True)), []
    numbers: defaultdict[str, Iterator[int]] = defaultdict(lambda: count(2))
    for name in names:
        username = stem = slugify(name, allow_unicode=True)[:40] or "runa"
        while username in taken:
            username = f"{stem}{next(numbers[stem])}"
        taken.add(username)
        accounts.append(Account(username=username, password=make_password(None)))
    Membership.objects.bulk_create(
        Membership(account=account, language=language, role=Role.VOLUNTEER)
        for account in Account.objects.bulk_create(accounts)
    )
    return accounts


def issue(actor: Actor, account: Account) -> str:
    """Return the code of a new card, which replaces any other. Only its digest is kept."""
    _require_in_reach(actor, account)
    code = secrets.token_urlsafe(16)
    account.card = _digest(code)
    account.save(update_fields=["card"])
    audit.log(actor, audit.Action.CARD, account)
    return code


def revoke(actor: Actor, account: Account) -> None:
    _require_in_reach(actor, account)
    if account.card:
        # Not blank, or the sessions from before the first card would come back to life.
        account.card = secrets.token_hex(8)
    account.save(update_fields=["card"])
    audit.log(actor, audit.Action.CARD_REVOKED, account)


def holder(code: str) -> Account | None:
    return Account.objects.filter(card=_digest(code), is_active=True).first()


def reset_password(actor: Actor, account: Account) -> str:
    """Return a new password that is easy to say and to type."""
    _require_in_reach(actor, account)
    password = "".join(get_random_string(1, letters) for letters in ["kmnpqrstwy", "aiu"] * 5)
    password += get_random_string(3, "23456789")
    account.set_password(password)
    account.save(update_fields=["password"])
    audit.log(actor, audit.Action.PASSWORD, account)
    return password
