from django.contrib import messages
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.http import content_disposition_header
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST, require_safe

from community.access import Actor, page_for
from community.models import Role
from community.site import site_language
from jobs.queue import UNFINISHED
from recordings.ranges import ranged_response
from releases import publishing
from releases.models import ReleaseFile
from releases.schedule import BUILD


@require_safe
def downloads(request: HttpRequest) -> HttpResponse:
    language = site_language()
    releases = list(publishing.served(language).prefetch_related("files"))
    latest = releases[0] if releases else None
    context = {
        "latest": latest,
        "older": releases[1:],
        "waiting": publishing.waiting(language, latest),
        "is_building": BUILD.jobs.filter(subject=language.pk, state__in=UNFINISHED).exists(),
    }
    return render(request, "releases/downloads.html", context)


@require_safe
def download(request: HttpRequest, number: int, name: str) -> HttpResponseBase:
    release = get_object_or_404(publishing.served(site_language()), number=number)
    file = get_object_or_404(ReleaseFile, release=release, name=name)
    content_type = "text/plain" if file.content == "sums" else "application/gzip"
    response = ranged_response(request, file.file.open("rb"), content_type, file.sha256)
    response["Content-Disposition"] = content_disposition_header(True, name) or ""
    # A shared cache must ask again, in case the release has been withheld since.
    response["Cache-Control"] = "no-cache"
    return response


@require_POST
@page_for(Role.COORDINATOR)
def build_now(request: HttpRequest, actor: Actor) -> HttpResponse:
    BUILD.enqueue(actor.language.pk)
    messages.success(request, _("All that is ready is being published."))
    return redirect("downloads")
