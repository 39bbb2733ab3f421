"""Long takes arrive in pieces, so that a dropped connection costs only the piece on its way."""

import hashlib
import tempfile
from datetime import timedelta
from typing import Any
from uuid import UUID

from django.core.files import File
from django.db.models import F, Max, QuerySet, Sum
from django.utils import timezone
from django.utils.translation import gettext as _

from community.access import Actor
from community.models import Account, Speaker
from community.refusals import RefusedError
from recordings import intake
from recordings.models import Piece, Prompt, Recording

# The phone still has the take, and starts again if it comes back later than this.
KEPT = timedelta(days=30)


def of(account: Account, take: UUID) -> QuerySet[Piece]:
    return Piece.objects.filter(account=account, take=take)


def add(account: Account, take: UUID, start: int, content: bytes) -> int:
    """Store a piece if it is the next one. Return how many bytes of the take are here."""
    received: int = of(account, take).aggregate(end=Max("end", default=0))["end"]
    if start != received:
        return received
    held = Piece.objects.filter(account=account).aggregate(
        size=Sum(F("end") - F("start"), default=0)
    )
    if held["size"] + len(content) > intake.LARGEST_UPLOAD:
        size = {"size": intake.LARGEST_UPLOAD // 1024**2}
        raise RefusedError(_("The file is larger than %(size)d MB.") % size, "too_large", 413)
    fields = {"end": start + len(content), "content": content}
    return Piece.objects.get_or_create(account=account, take=take, start=start, defaults=fields)[
        0
    ].end


def store_take(
    actor: Actor, uuid: UUID, speaker: Speaker, prompt: Prompt, sha256: str, **details: Any
) -> tuple[Recording, bool]:
    """Join a take's pieces and store it. They are dropped once it is stored or refused."""
    pieces = of(actor.account, uuid)
    try:
        if earlier := intake.already_stored(uuid, speaker, prompt, sha256):
            stored = earlier, False
        else:
            with tempfile.TemporaryFile() as file:
                for content in (
                    pieces.order_by("start").values_list("content", flat=True).iterator(8)
                ):
                    file.write(content)
                file.seek(0)
                if hashlib.file_digest(file, "sha256").hexdigest() != sha256:
                    raise RefusedError(_("Part of this take is missing."), "incomplete", 409)
                stored = intake.store_take(actor, uuid, speaker, prompt, File(file), **details)
    except RefusedError:
        pieces.delete()
        raise
    pieces.delete()
    return stored


def drop_abandoned() -> None:
    stale = Piece.objects.filter(created_at__lt=timezone.now() - KEPT).values("take")
    Piece.objects.filter(take__in=stale).delete()
