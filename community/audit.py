"""The log of what coordinators decide."""

from community.access import Actor
from community.models import Account, Event

Action = Event.Action


def log(
    actor: Actor, action: Action, about: Account | None = None, detail: str = "", **more: int | None
) -> None:
    """A volunteer's name goes in `about` and never in `detail`, so that it leaves with them."""
    Event.objects.create(
        language=actor.language,
        by=actor.account.username,
        action=action,
        account=about,
        detail=detail,
        **more,
    )
