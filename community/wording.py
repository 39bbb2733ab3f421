"""The Quechua interface, and speakers' corrections to it, which apply without a restart."""

import gettext
import re
import tempfile
from collections import Counter
from pathlib import Path

import polib
from django.conf import settings
from django.db.models import QuerySet
from django.http import HttpRequest
from django.middleware import locale
from django.utils import translation
from django.utils.translation import gettext as _
from django.utils.translation import trans_real

from community import prepared
from community.access import Actor
from community.models import Wording
from community.refusals import RefusedError
from speech.spelling import tidy

CODE = "qxp"
# Templates trust translations, so a correction may hold only the markup of its original.
_MARKUP = re.compile(r'</?b>|%\(\w+\)[sd]|[<>%&"]')
_applied = {"newest": 0}


def shipped(code: str) -> polib.POFile:
    return polib.pofile(str(Path(settings.LOCALE_PATHS[-1], code, "LC_MESSAGES", "django.po")))


def text_of(entry: polib.POEntry) -> str:
    return entry.msgstr or entry.msgstr_plural.get(1, "")


def approved() -> dict[str, str]:
    return dict(
        Wording.objects.filter(is_approved=True).order_by("pk").values_list("original", "text")
    )


def corrected() -> polib.POFile:
    catalogue, corrections = shipped(CODE), approved()
    for entry in catalogue:
        if text := corrections.get(entry.msgid):
            if entry.msgid_plural:
                entry.msgstr_plural = {0: text, 1: text}
            else:
                entry.msgstr = text
    return catalogue


def suggest(actor: Actor, entry: polib.POEntry, text: str) -> None:
    """A coordinator's text applies at once. Anyone else's waits for a coordinator."""
    text, marks = tidy(text), _MARKUP.findall(entry.msgid)
    if not text or len(text) > 1000 or Counter(_MARKUP.findall(text)) != Counter(marks):
        message = _("Write a text that has these marks and no others like them: %(marks)s")
        raise RefusedError(message % {"marks": " ".join(marks) or "-"}, "markup")
    pending = Wording.objects.filter(original=entry.msgid, is_approved=False)
    (pending if actor.leads_site else pending.filter(author=actor.account)).delete()
    Wording.objects.create(
        original=entry.msgid, text=text, author=actor.account, is_approved=actor.leads_site
    )


@prepared.column
def _newest() -> QuerySet[Wording, int]:
    return Wording.objects.filter(is_approved=True).order_by("-pk").values_list("pk", flat=True)[:1]


def apply_corrections() -> None:
    newest = max(_newest(), default=0)
    if newest != _applied["newest"]:
        target = Path(settings.LOCALE_PATHS[0], CODE, "LC_MESSAGES", "django.mo")
        target.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=target.parent) as folder:
            corrected().save_as_mofile(draft := f"{folder}/draft")
            Path(draft).replace(target)
        # Django and gettext each cache what they have read, and offer no way to read it again.
        vars(gettext)["_translations"].clear()
        vars(trans_real)["_translations"].pop(CODE, None)
        _applied["newest"] = newest


class LocaleMiddleware(locale.LocaleMiddleware):
    def process_request(self, request: HttpRequest) -> None:
        # Browsers know Quechua only as `qu` or `qu-PE`.
        accepted = request.META.get("HTTP_ACCEPT_LANGUAGE", "")
        request.META["HTTP_ACCEPT_LANGUAGE"] = re.sub(r"\bquz?\b(-\w+)?", CODE, accepted)
        if translation.get_language_from_request(request) == CODE:
            apply_corrections()
        super().process_request(request)
