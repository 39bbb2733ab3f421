"""Tokens with which a program acts as an account."""

import hashlib
import secrets
from datetime import timedelta
from typing import Any

from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _
from drf_spectacular.extensions import OpenApiAuthenticationExtension
from rest_framework import authentication, exceptions

from community.models import Account, Token
from community.refusals import RefusedError

MOST = 20


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()


def _stamp(account: Account) -> str:
    """Whatever signs an intruder out, a new password or card, ends their tokens too."""
    return _digest(account.password + account.card)


def of(account: Account) -> QuerySet[Token]:
    return account.tokens.filter(stamp=_stamp(account)).order_by("pk")


def create(account: Account, name: str) -> str:
    """Return a new token. Only its digest is kept."""
    account.tokens.exclude(stamp=_stamp(account)).delete()
    if account.tokens.count() >= MOST:
        raise RefusedError(
            _("You can have %(most)d tokens. Remove one first.") % {"most": MOST}, "many"
        )
    secret = f"rimay_{secrets.token_urlsafe(32)}"
    account.tokens.create(name=name, digest=_digest(secret), stamp=_stamp(account))
    return secret


class Bearer(authentication.TokenAuthentication):
    keyword = "Bearer"

    def authenticate_credentials(self, key: str) -> tuple[Account, Token]:
        token = Token.objects.select_related("account").filter(digest=_digest(key)).first()
        if not (token and token.account.is_active and token.stamp == _stamp(token.account)):
            raise exceptions.AuthenticationFailed
        if not token.used_at or timezone.now() - token.used_at > timedelta(hours=1):
            Token.objects.filter(pk=token.pk).update(used_at=timezone.now())
        return token.account, token


class _BearerScheme(OpenApiAuthenticationExtension):  # type: ignore[no-untyped-call]
    target_class, name, priority = Bearer, "token", 1

    def get_security_definition(self, auto_schema: Any) -> dict[str, str]:
        return {"type": "http", "scheme": "bearer"}
