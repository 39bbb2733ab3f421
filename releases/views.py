from typing import Any

from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.http import content_disposition_header
from django.utils.translation import gettext as _
from django.views.decorators.cache import cache_control
from django.views.decorators.http import require_POST, require_safe

from community import caching
from community.access import Actor, page_for, public
from community.models import Age, Gender, Role
from community.refusals import RefusedError
from community.site import language_of
from jobs.queue import UNFINISHED
from recordings import playback
from recordings.models import Recording, Tombstone
from recordings.ranges import ranged_response
from releases import publishing
from releases.formats.croissant import media_type
from releases.formats.datasheet import citation
from releases.models import Release, ReleaseFile
from releases.schedule import BUILD
from releases.snippets import snippets
from speech.spelling import tidy
from speech.tables import row_text


def _changes(release: Release) -> dict[str, Any] | None:
    earlier = Release.objects.filter(language=release.language_id, number__lt=release.number)
    if (before := earlier.order_by("number").last()) is None:
        return None
    now, then = release.statistics["all"], before.statistics["all"]
    deleted = Tombstone.objects.filter(
        language=release.language_id, deleted_at__range=(before.created_at, release.created_at)
    )
    differences = {figure: now[figure] - then[figure] for figure in now}
    names = deleted.values("public_name").distinct()
    return {"since": before.version, "deleted": names.count(), **differences}


def _details(request: HttpRequest, release: Release) -> dict[str, Any]:
    labels = {"": _("Not stated"), **dict(Age.choices), **dict(Gender.choices)}
    figures = release.statistics
    folder_url = request.build_absolute_uri(reverse("release", args=[release.number]))
    return {
        "changes": _changes(release),
        "coverage": {
            title: [(labels[value], ms) for value, ms in figures[name]]
            for title, name in [(_("Age"), "ages"), (_("Gender"), "genders")]
        },
        "samples": Recording.objects.filter(pk__in=figures["samples"]).order_by("pk"),
        "snippets": snippets(release, folder_url) | {_("Citation"): citation(release.edition)},
    }


@public
@require_safe
def downloads(request: HttpRequest, number: int | None = None) -> HttpResponse:
    """The latest release or, at its own address, any other."""
    language = language_of(request)
    releases = list(
        publishing.served(language).select_related("language").prefetch_related("files")
    )
    shown = next((each for each in releases if number in (None, each.number)), None)
    if number and not shown:
        release = get_object_or_404(Release, language=language, number=number)
        is_kept = release.name and release.files.exists()
        context = {
            "heading": _("This release is not available"),
            "detail": _(
                "It is being corrected, or waits for a decision on a report. Come back soon."
            )
            if is_kept
            else _("It has expired. The data page has a newer one."),
        }
        return render(request, "error.html", context, status=503 if is_kept else 410)
    page = {
        "release": shown,
        "others": [each for each in releases if each != shown],
        "waiting": None
        if number
        else caching.totals(
            f"waiting-{language.code}-{shown and shown.number}",
            lambda: publishing.waiting(language, shown),
        ),
        "is_building": BUILD.jobs.filter(subject=language.pk, state__in=UNFINISHED).exists(),
    }
    return render(
        request, "releases/downloads.html", page | (_details(request, shown) if shown else {})
    )


# A shared cache must ask again, in case the release has been withheld since.
@public
@cache_control(no_cache=True)
@require_safe
def download(request: HttpRequest, number: int, name: str) -> HttpResponseBase:
    release = get_object_or_404(publishing.served(language_of(request)), number=number)
    file = get_object_or_404(release.files.exclude(content=ReleaseFile.Content.MANIFEST), name=name)
    response = ranged_response(request, file.file.open("rb"), media_type(name), file.sha256)
    response["Content-Disposition"] = content_disposition_header(True, name) or ""
    return response


@public
@require_safe
def sample(request: HttpRequest, number: int, recording: int) -> HttpResponseBase:
    release = get_object_or_404(publishing.served(language_of(request)), number=number)
    if recording not in release.statistics["samples"]:
        raise Http404
    return playback.play(request, get_object_or_404(Recording, pk=recording))


@public
@require_safe
def withdrawn(request: HttpRequest) -> HttpResponse:
    rows = [row_text([name]) for name in ["path", *publishing.withdrawn(language_of(request))]]
    return HttpResponse(rows, "text/plain; charset=utf-8")


@require_POST
@page_for(Role.COORDINATOR)
def build_now(request: HttpRequest, actor: Actor) -> HttpResponse:
    BUILD.enqueue(actor.language.pk)
    messages.success(request, _("All that is ready is being published."))
    return redirect("downloads")


@require_POST
@page_for(Role.COORDINATOR)
def name_release(request: HttpRequest, actor: Actor, number: int) -> HttpResponse:
    name = tidy(request.POST.get("name", ""))[:80]
    if not name or not publishing.served(actor.language).filter(number=number).update(name=name):
        raise RefusedError(_("Give a name to a release that can still be downloaded."), "name")
    messages.success(request, _("This release will be kept, at this address."))
    return redirect("release", number)
