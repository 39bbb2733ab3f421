"""An account's films, and the page where one is watched and corrected."""

import mimetypes
import tempfile

from django.conf import settings
from django.contrib import messages
from django.http import FileResponse, Http404, HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST, require_safe

from community.access import Actor, page_for
from community.models import Role
from community.refusals import RefusedError, shown_in
from recordings.ranges import ranged_response
from speech.errors import InputError
from subtitles import editing, export, films
from subtitles.cues import Cue
from subtitles.forms import FilmForm
from subtitles.models import Film


@page_for(Role.VOLUNTEER, largest_body=films.largest_upload)
def own_films(request: HttpRequest, actor: Actor) -> HttpResponse:
    form = FilmForm(*(request.POST, request.FILES) if request.method == "POST" else ())
    if form.is_valid():
        sent, words = form.cleaned_data, None
        with shown_in(form, "spanish"):
            words = films.read_spanish(sent["spanish"]) if sent["spanish"] else None
        if not form.errors:
            with shown_in(form, "video"):
                new = films.upload(actor, sent["video"], sent["speech"] == "spanish", words)
                return redirect("film", new.pk)
    context = {"form": form, "films": films.of(actor).order_by("-pk"), "room": films.room(actor)}
    return render(request, "subtitles/films.html", context | {"no_room": films.no_room()})


def _video_ending(film: Film) -> str:
    """Matroska holds whatever MP4 cannot."""
    return "mp4" if str(film.file).endswith(".m4a") else "mkv"


@require_safe
@page_for(Role.VOLUNTEER)
def film(request: HttpRequest, actor: Actor, film: int) -> HttpResponse:
    found = get_object_or_404(films.of(actor), pk=film)
    context = {"film": found, "state": films.state_of(found), "states": Film.State.choices}
    return render(request, "subtitles/film.html", context | {"ending": _video_ending(found)})


@require_safe
@page_for(Role.VOLUNTEER)
def video(request: HttpRequest, actor: Actor, film: int) -> HttpResponseBase:
    found = get_object_or_404(films.of(actor), pk=film)
    kind = mimetypes.guess_type(str(found.file).replace(".m4a", ".mp4"))[0] or "video/mp4"
    return ranged_response(request, found.file.open("rb").file, kind, found.sha256[:20])


@require_safe
@page_for(Role.VOLUNTEER)
def download(request: HttpRequest, actor: Actor, film: int, ending: str) -> HttpResponseBase:
    found = get_object_or_404(films.of(actor), pk=film)
    if (ending := f".{ending}") not in export.ENDINGS:
        raise Http404
    cues = [Cue(*each) for each in found.subtitles.values_list("start_ms", "end_ms", "text")]
    label = editing.label(found)
    target = tempfile.TemporaryFile(dir=settings.RIMAY_DATA)  # noqa: SIM115
    try:
        with found.file.open("rb") as stored:
            export.write(stored.file, target, ending, cues, label)
    except InputError as error:
        message = _("This video cannot take subtitles. Download the SRT file, and keep it beside.")
        raise RefusedError(message, error.code) from error
    target.seek(0)
    return FileResponse(target, as_attachment=True, filename=f"{found.title} ({label}){ending}")


@require_POST
@page_for(Role.VOLUNTEER)
def change(request: HttpRequest, actor: Actor, film: int) -> HttpResponse:
    found, row = get_object_or_404(films.of(actor), pk=film), films.of(actor).filter(pk=film)
    if request.POST.get("is_sure"):
        films.delete(row)
        messages.success(request, _("Deleted."))
        return redirect("films")
    if "gives" in request.POST:
        row.update(gives_corrections=request.POST["gives"] == "yes")
    else:
        films.try_again(found)
    return redirect("film", film)
