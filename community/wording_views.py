from collections import defaultdict

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _

from community import wording
from community.access import Actor, page_for
from community.models import Role, Wording
from speech.spelling import tidy


@page_for(Role.VOLUNTEER)
def review(request: HttpRequest, actor: Actor) -> HttpResponse:
    entries = wording.corrected().translated_entries()
    if request.method == "POST":
        if not (found := [each for each in entries if each.msgid == request.POST.get("original")]):
            raise Http404
        wording.suggest(actor, found[0], request.POST.get("text", ""))
        messages.success(
            request, _("Saved.") if actor.leads_site else _("A coordinator will look at it.")
        )
        return redirect(request.get_full_path())

    spanish = {entry.msgid: wording.text_of(entry) for entry in wording.shipped("es")}
    pending = Wording.objects.filter(is_approved=False).select_related("author")
    suggestions = defaultdict(list)
    for each in pending if actor.leads_site else pending.filter(author=actor.account):
        suggestions[each.original].append(each)
    search, reviewed = tidy(request.GET.get("q", "")), wording.approved()
    rows = [
        {
            "original": entry.msgid,
            "spanish": spanish[entry.msgid],
            "text": wording.text_of(entry),
            "is_reviewed": entry.msgid in reviewed,
            "suggestions": suggestions[entry.msgid],
        }
        for entry in entries
        if entry.msgid in request.GET.getlist("only", [entry.msgid])
        if search.lower() in f"{spanish[entry.msgid]} {wording.text_of(entry)}".lower()
    ]
    rows.sort(key=lambda row: not row["suggestions"])
    page = Paginator(rows, 20).get_page(request.GET.get("page"))
    return render(request, "community/wording.html", {"page": page, "search": search})


@page_for(Role.COORDINATOR)
def export(request: HttpRequest, actor: Actor) -> HttpResponse:
    return HttpResponse(str(wording.corrected()), "text/x-gettext-translation; charset=utf-8")
