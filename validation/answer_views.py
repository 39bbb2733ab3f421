"""The pages that list answers, show every revision of one, and exchange it with ELAN and Praat."""

import re
import tempfile
from uuid import UUID

from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models import QuerySet
from django.http import FileResponse, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.utils.translation import gettext as _

from community.access import Actor, page_for
from community.models import Role
from community.refusals import RefusedError
from recordings.models import FIRST_PUBLIC_NUMBER, IN_USE, Kind, Recording, Segment
from speech.spelling import tidy
from validation import desk, exchange
from validation.models import Transcript


def _answers(actor: Actor) -> QuerySet[Recording]:
    own = Recording.objects.filter(language=actor.language, kind=Kind.QUESTION, state__in=IN_USE)
    return own.exclude(mp3="")


@page_for(Role.VALIDATOR)
def answers(request: HttpRequest, actor: Actor) -> HttpResponse:
    found = _answers(actor).order_by("-pk")
    if query := request.GET.get("q", "").replace("\0", "").strip():
        # A file's name in a release ends in the answer's number.
        if number := re.fullmatch(r"(?:\S*-)?(\d{1,18})(?:\.mp3)?", query):
            found = found.filter(pk=int(number[1]) % FIRST_PUBLIC_NUMBER)
        else:
            found = found.filter(prompt_text__icontains=tidy(query))
    page = Paginator(found.prefetch_related("segments"), 20).get_page(request.GET.get("page"))
    done = (Segment.Text.GOLD, Segment.Text.WHOLE)
    rows = [(each, sum(s.text_state in done for s in each.segments.all())) for each in page]
    return render(request, "validation/answers.html", {"page": page, "rows": rows, "search": query})


def _history(recording: Recording) -> list[tuple[Segment, list[tuple[Transcript, object]]]]:
    """People's revisions, the newest first. A draft shows only in the changes made to it."""
    revisions = Transcript.objects.filter(segment__recording=recording)
    people = revisions.exclude(kind=Transcript.Kind.SILVER).order_by("-pk")
    written = list(people.select_related("author", "based_on", "segment__recording__language"))
    return [
        (
            segment,
            [
                (each, desk.changes_in(each))
                for each in written
                if each.segment.start_ms < segment.end_ms and segment.start_ms < each.segment.end_ms
            ],
        )
        for segment in recording.segments.order_by("start_ms")
    ]


@page_for(Role.VALIDATOR)
def answer(request: HttpRequest, actor: Actor, recording: UUID) -> HttpResponse:
    found, outcome = get_object_or_404(_answers(actor), uuid=recording), None
    if request.method == "POST" and (file := request.FILES.get("file")):
        try:
            outcome = exchange.take_corrections(actor, found, file.read(), file.name or "")
        except RefusedError as refusal:
            messages.error(request, str(refusal))
    elif request.method == "POST":
        messages.error(request, _("Choose a file."))
    context = {"recording": found, "history": _history(found), "outcome": outcome}
    return render(request, "validation/answer.html", context)


@page_for(Role.VALIDATOR)
def export(request: HttpRequest, actor: Actor, recording: UUID) -> FileResponse:
    found = get_object_or_404(_answers(actor), uuid=recording)
    file, name = tempfile.TemporaryFile(), f"rimay-{found.pk}"  # noqa: SIM115 (the response closes it)
    exchange.write_zip(found, name, file)
    file.seek(0)
    return FileResponse(file, as_attachment=True, filename=f"{name}.zip")
