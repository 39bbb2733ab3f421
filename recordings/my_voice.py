"""The pages where a speaker hears, downloads and deletes their recordings, or leaves."""

import shutil
import tempfile
import zipfile
from pathlib import PurePath
from uuid import UUID

from django.contrib import messages
from django.contrib.auth import logout
from django.core.paginator import Paginator
from django.db.models import Count, Q, Sum
from django.http import FileResponse, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _

from community.access import Actor, page_for
from community.models import Role
from recordings import deletion
from recordings.models import Recording
from recordings.playback import in_care_of
from speech.tables import row_text


@page_for(Role.VOLUNTEER)
def me(request: HttpRequest, actor: Actor) -> HttpResponse:
    recordings = in_care_of(actor).filter(language=actor.language)
    newest = (
        recordings.select_related("speaker").prefetch_related("segments__votes").order_by("-pk")
    )
    context = {
        "speakers": actor.speakers.order_by("name"),
        "page": Paginator(newest, 20).get_page(request.GET.get("page")),
        "totals": recordings.aggregate(
            accepted=Count("pk", filter=Q(state=Recording.State.ACCEPTED)),
            ms=Sum("duration_ms", default=0),
        ),
    }
    return render(request, "recordings/me.html", context)


def _file_name(recording: Recording) -> str:
    return f"rimay-{recording.pk}{PurePath(str(recording.original)).suffix}"


@page_for(Role.VOLUNTEER)
def download_one(request: HttpRequest, actor: Actor, recording: UUID) -> FileResponse:
    found = get_object_or_404(in_care_of(actor), uuid=recording)
    return FileResponse(found.original.open("rb"), as_attachment=True, filename=_file_name(found))


@page_for(Role.VOLUNTEER)
def download_all(request: HttpRequest, actor: Actor, speaker: UUID) -> FileResponse:
    voice = get_object_or_404(actor.speakers, uuid=speaker)
    file = tempfile.TemporaryFile()  # noqa: SIM115 (the response closes it)
    table = [row_text(["path", "prompt", "recorded", "state"])]
    with zipfile.ZipFile(file, "w") as archive:
        for each in voice.recordings.order_by("pk"):
            with each.original.open("rb") as original, archive.open(_file_name(each), "w") as copy:
                shutil.copyfileobj(original, copy)
            table.append(
                row_text([_file_name(each), each.prompt_text, each.created_at, each.state])
            )
        archive.writestr("recordings.tsv", "".join(table))
    file.seek(0)
    return FileResponse(file, as_attachment=True, filename="rimay.zip")


@page_for(Role.VOLUNTEER)
def leave(request: HttpRequest, actor: Actor, speaker: UUID | None = None) -> HttpResponse:
    """Delete a speaker in the account's care or, with none named, the account and its own voice."""
    voice = (
        get_object_or_404(actor.speakers, uuid=speaker, carer=actor.account) if speaker else None
    )
    if request.method != "POST" or not request.POST.get("sure"):
        return render(request, "recordings/leave.html", {"speaker": voice})
    if voice:
        deletion.delete_speaker(voice)
    else:
        deletion.delete_account(actor.account)
        logout(request)
    # The tag has the page delete what the phone holds for the account.
    tags = "" if voice else f"forget-{actor.account.uuid}"
    messages.success(request, _("Deleted. Thank you for having taken part."), tags)
    return redirect("me" if voice else "home")
