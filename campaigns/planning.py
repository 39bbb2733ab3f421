"""Setting up a campaign: its dates and goals, its partners and its signatories."""

import io
from typing import IO

from django.db import transaction
from django.utils.translation import gettext as _
from PIL import Image, ImageOps

from campaigns import access, lettering
from campaigns.models import Backer, Campaign
from community import audit
from community.access import Actor
from community.models import Language, Role
from community.refusals import RefusedError

LONGEST_DAYS, MOST_PARTNERS, MOST_SIGNATORIES = 3 * 366, 8, 4
_MOST_PIXELS, _PICTURE = 50_000_000, (720, 360)


def _require_dates(campaign: Campaign) -> None:
    """No day may be in two campaigns, now or later, or its work could be paid twice."""
    days = (campaign.ends_on - campaign.starts_on).days
    if not 0 <= days < LONGEST_DAYS or not 2000 < campaign.starts_on.year < 2200:
        message = _("The last day must follow the first, by three years at most. Check the years.")
        raise RefusedError(message, "dates")
    for other in access.of_language(campaign.language):
        if other != campaign:
            if other.opens_at < campaign.closes_at and campaign.opens_at < other.closes_at:
                message = _("These dates overlap those of “%(name)s”.") % {"name": other.name}
                raise RefusedError(message, "overlap", 409)
        elif other.vouchers.exists() and (
            campaign.opens_at > other.opens_at
            or (campaign.closes_at < other.closes_at and campaign.has_ended)
        ):
            message = _("Vouchers have been issued, so the days that have passed must stay in.")
            raise RefusedError(message, "paid", 409)


@transaction.atomic
def save(actor: Actor, campaign: Campaign, fields: list[str]) -> None:
    actor.require(Role.COORDINATOR)
    campaign.language = Language.objects.select_for_update().get(pk=actor.language.pk)
    _require_dates(campaign)
    if not campaign.goals:
        raise RefusedError(_("Say what counts as finishing for at least one skill."), "goals")
    lettering.require_printable(campaign.name)
    campaign.save(update_fields=fields if campaign.pk else None)
    goals = ", ".join(f"{skill} {goal}" for skill, goal in campaign.goals.items())
    detail = f"{campaign.name}: {campaign.starts_on} → {campaign.ends_on}, {goals}"
    audit.log(actor, audit.Action.CAMPAIGN, detail=detail)


def _png(upload: IO[bytes]) -> bytes:
    """Draw a picture again, small and without what a camera adds."""
    try:
        with Image.open(upload, formats=["PNG", "JPEG", "WEBP", "GIF"]) as picture:
            if picture.width * picture.height > _MOST_PIXELS:
                raise Image.DecompressionBombError
            upright = ImageOps.exif_transpose(picture).convert("RGBA")
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError) as error:
        message = _("Choose a PNG, JPEG or WebP picture of up to 50 megapixels.")
        raise RefusedError(message, "picture") from error
    upright.thumbnail(_PICTURE)
    upright.info.clear()
    upright.save(png := io.BytesIO(), "PNG", optimize=True)
    return png.getvalue()


def add_backer(actor: Actor, backer: Backer, picture: IO[bytes] | None) -> None:
    lettering.require_printable(f"{backer.name} {backer.title}")
    backer.png = _png(picture) if picture else b""
    with transaction.atomic():
        alike = access.locked(actor, backer.campaign).backers.filter(signs=backer.signs)
        backer.pk = alike.filter(name=backer.name).values_list("pk", flat=True).first()
        most = MOST_SIGNATORIES if backer.signs else MOST_PARTNERS
        if not backer.pk and alike.count() >= most:
            raise RefusedError(_("A certificate has room for %(most)d.") % {"most": most}, "room")
        backer.save()
