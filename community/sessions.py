"""Django's sessions and allauth's accounts, read by prepared queries: every request needs both."""

from typing import Any

from allauth.account.auth_backends import AuthenticationBackend
from django.contrib.sessions.backends import db
from django.contrib.sessions.models import Session
from django.db.models import QuerySet
from django.db.models.functions import Now

from community import prepared
from community.models import Account


@prepared.column
def _session(key: str | None) -> QuerySet[Session, str]:
    live = Session.objects.filter(session_key=key, expire_date__gt=Now())
    return live.values_list("session_data", flat=True)


@prepared.rows
def _account(pk: int) -> QuerySet[Account]:
    return Account.objects.filter(pk=pk, is_active=True)


class SessionStore(db.SessionStore):
    def load(self) -> dict[str, Any]:
        found = _session(self.session_key)
        return self.decode(found[0]) if found else super().load()


class Backend(AuthenticationBackend):  # type: ignore[misc]
    def get_user(self, user_id: int) -> Account | None:
        return next(iter(_account(user_id)), None)
