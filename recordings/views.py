from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from community.access import Actor, page_for
from community.models import Role
from community.speaker_api import speakers_of
from recordings.intake import LONGEST_MS
from recordings.models import Kind


def recording_page(request: HttpRequest, actor: Actor, kind: Kind, **more: object) -> HttpResponse:
    context = {"speakers": speakers_of(actor), "kind": kind.value, "longest_ms": LONGEST_MS[kind]}
    return render(request, "recordings/record.html", context | more)


@page_for(Role.VOLUNTEER)
def record(request: HttpRequest, actor: Actor, kind: Kind) -> HttpResponse:
    """The phone keeps this page and chooses the speaker, so that it works with no connection."""
    return recording_page(request, actor, kind)
