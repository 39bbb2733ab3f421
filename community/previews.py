"""A list that a coordinator types or chooses, held between its preview and its loading."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import timedelta
from typing import Any

from django import forms
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils import timezone
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from community.access import Actor
from community.models import HeldFile
from community.refusals import RefusedError
from speech.errors import InputError
from speech.tables import Row

LARGEST_FILE = 16 * 1024**2
_KEPT_FOR = timedelta(hours=12)
_ROWS_SHOWN = 200
_GARBLED = re.compile("\ufffd|Ã[\xa1-\xbf]")


@dataclass(frozen=True)
class Remark:
    line: int
    text: str
    note: str = ""


@dataclass(frozen=True)
class Preview:
    new: list[Remark]
    duplicates: list[Remark]
    problems: list[Remark]
    unused_columns: Sequence[str] = ()

    @property
    def summary(self) -> str:
        numbers = {"added": len(self.new), "left": len(self.duplicates) + len(self.problems)}
        return _("Added: %(added)d. Left out: %(left)d.") % numbers

    @property
    def parts(self) -> list[dict[str, Any]]:
        parts = [
            (_("With a problem, and left out"), "failed", self.problems),
            (_("Repeated, and left out"), "reported", self.duplicates),
            (_("New"), "done", self.new),
        ]
        return [
            {"title": title, "tone": tone, "count": len(rows), "rows": rows[:_ROWS_SHOWN]}
            | {"more": max(len(rows) - _ROWS_SHOWN, 0)}
            for title, tone, rows in parts
            if rows
        ]


def unreadable(error: InputError) -> RefusedError:
    message = gettext("This is not a text file, a CSV file or a spreadsheet.")
    return RefusedError(message, error.code)


def flaw(text: str, longest: int, row: Row | None = None) -> str:
    """Return what is wrong with a line, if anything."""
    if row and row.problem:
        return gettext("It has more cells than the header. Put a text that has commas in quotes.")
    if not any(map(str.isalpha, text)):
        return gettext("It has no words.")
    if _GARBLED.search(text):
        return gettext("Its letters are garbled. Type it again, and save the file as UTF-8.")
    if len(text) > longest:
        return gettext("It is longer than %(most)d characters.") % {"most": longest}
    return ""


class ListForm(forms.Form):
    text = forms.CharField(
        label=_("Type or paste them, one on each line"),
        required=False,
        strip=False,
        widget=forms.Textarea({"rows": 5, "spellcheck": "false"}),
    )
    file = forms.FileField(
        label=_("Or choose a file"), required=False, help_text=_("Text, CSV or Excel, up to 16 MB.")
    )

    def clean(self) -> None:
        file, text = self.cleaned_data.get("file"), self.cleaned_data.get("text", "")
        if file and file.size > LARGEST_FILE:
            megabytes = {"size": LARGEST_FILE // 1024**2}
            self.add_error("file", _("The file is larger than %(size)d MB.") % megabytes)
        elif not self.errors and bool(file) == bool(text.strip()):
            self.add_error(None, _("Either type the list or choose a file."))

    def to_hold(self, actor: Actor, purpose: str) -> HeldFile:
        """Return what was sent, unsaved, with the form's other answers as its options."""
        options = dict(self.cleaned_data)
        file, text = options.pop("file"), options.pop("text")
        content, name = (file.read(), file.name) if file else (text.encode(), "typed.txt")
        return HeldFile(
            account=actor.account, purpose=purpose, name=name, content=content, options=options
        )


def show(request: HttpRequest, file: HeldFile, preview: Preview, back: str) -> HttpResponse:
    """Hold a file, and return its preview. The button there posts to `load/` under `back`."""
    HeldFile.objects.filter(account=file.account, purpose=file.purpose).delete()
    file.save()
    context = {"held": file, "preview": preview, "back": back}
    return render(request, "community/preview.html", context)


@contextmanager
def taken(actor: Actor, purpose: str, number: int) -> Iterator[HeldFile]:
    """Give a held file once, however often its button is pressed."""
    with transaction.atomic():
        own = HeldFile.objects.select_for_update().filter(account=actor.account, purpose=purpose)
        if (file := own.filter(pk=number).first()) is None:
            message = gettext("This list has been loaded already, or its preview is out of date.")
            raise RefusedError(message, "no_preview", 409)
        yield file
        file.delete()


def drop_abandoned() -> None:
    HeldFile.objects.filter(created_at__lt=timezone.now() - _KEPT_FOR).delete()
