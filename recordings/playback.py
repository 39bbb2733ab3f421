"""Who may hear a recording before it is released, and sending it to them."""

import io

from django.db.models import Q, QuerySet
from django.http import HttpRequest, HttpResponseBase
from django.utils.translation import gettext as _

from community.access import Actor
from community.refusals import RefusedError
from recordings.models import WITHHELD, Recording, Segment
from recordings.ranges import ranged_response
from speech.audio import mp3_excerpt


def own_to(actor: Actor) -> Q:
    """Match recordings of the actor's voice or made by them for someone else."""
    return Q(speaker__in=actor.speakers) | Q(taken_by=actor.account)


def in_care_of(actor: Actor) -> QuerySet[Recording]:
    """The recordings of the actor's own voice, and of those that they look after."""
    return Recording.objects.filter(speaker__in=actor.speakers)


def audible_to(actor: Actor) -> QuerySet[Recording]:
    """A reported or removed recording may hold something private, so validators lose it."""
    recordings = Recording.objects.filter(language=actor.language)
    if actor.is_coordinator:
        return recordings
    theirs = Q(speaker__in=actor.speakers)
    withheld = Q(state__in=WITHHELD)
    return recordings.filter(theirs | ~withheld if actor.is_validator else theirs)


def play(
    request: HttpRequest, recording: Recording, segment: Segment | None = None
) -> HttpResponseBase:
    if not recording.mp3:
        raise RefusedError(_("The audio is being prepared. Try again soon."), "not_ready", 409)
    file, version = recording.mp3.open("rb").file, recording.sha256[:20]
    if segment and segment.duration_ms < recording.duration_ms:
        with file:
            file = io.BytesIO(mp3_excerpt(file, segment.start_ms, segment.end_ms))
        version += f"-{segment.start_ms}-{segment.end_ms}"
    response = ranged_response(request, file, "audio/mpeg", version)
    response["Cache-Control"] = "private, no-store"
    return response
