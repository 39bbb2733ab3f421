"""Naming validators and coordinators."""

from django.db import transaction
from django.utils.translation import gettext as _

from community import audit
from community.access import Actor
from community.models import Account, Language, Role
from community.refusals import RefusedError


def has_coordinator(language: Language) -> bool:
    return language.memberships.filter(role=Role.COORDINATOR, account__is_active=True).exists()


def require_coordinator(language: Language) -> None:
    if not has_coordinator(language):
        raise RefusedError(_("Name another coordinator first."), "last_coordinator", 409)


@transaction.atomic
def set_role(actor: Actor, account: Account, role: Role) -> None:
    actor.require(Role.COORDINATOR)
    language = Language.objects.select_for_update().get(pk=actor.language.pk)
    if Actor.of(account, language).role != role:
        language.memberships.update_or_create(account=account, defaults={"role": role})
        require_coordinator(language)
        audit.log(actor, audit.Action(f"role.{role.name.lower()}"), account)
