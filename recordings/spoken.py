"""Spoken versions of prompts and screens, for people who do not read."""

import io
from typing import IO

from django.db import transaction
from django.http import HttpRequest
from django.urls import reverse
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from community import consent
from community.access import Actor
from community.models import Role
from community.refusals import RefusedError
from community.site import language_of
from recordings import intake
from recordings.models import Kind, Prompt, Spoken

LONGEST_MS = 5 * 60_000
# A new consent text must not be introduced by the old one's recording.
CONSENT = f"consent-{consent.VERSION}"
SCREENS = {
    CONSENT: gettext_lazy("The consent text"),
    "home": gettext_lazy("Home page"),
    "account_signup": gettext_lazy("Create an account"),
    "account_login": gettext_lazy("Sign in"),
    "card": gettext_lazy("Sign in with a card"),
    "read": gettext_lazy("Read"),
    "answer": gettext_lazy("Answer"),
    "listen": gettext_lazy("Listen"),
    "write": gettext_lazy("Write"),
    "me": gettext_lazy("My voice"),
    "phone": gettext_lazy("On this phone"),
    "leave": gettext_lazy("Delete my account and my voice"),
}


def instructions_for(request: HttpRequest) -> str:
    """Return the address of the spoken version of the page that is asked for, if it has one."""
    page = request.resolver_match.url_name if request.resolver_match else ""
    screen = CONSENT if page in ("consent", "add_speaker") else page
    if screen not in SCREENS:
        return ""
    found = Spoken.objects.filter(language=language_of(request), screen=screen).only("pk").last()
    return reverse("spoken", args=[found.pk]) if found else ""


def replace(
    actor: Actor, upload: IO[bytes] | None, prompt: Prompt | None = None, screen: str = ""
) -> Spoken | None:
    """Store a spoken version, or with no upload remove it. A new one has a new address."""
    actor.require(Role.COORDINATOR)
    mp3 = io.BytesIO()
    if upload and intake.measure(upload, Kind.QUESTION, mp3).duration_ms > LONGEST_MS:
        raise RefusedError(_("A spoken version can last 5 minutes at most."), "too_long", 422)
    subject = {"language": actor.language, "prompt": prompt, "screen": screen}
    with transaction.atomic():
        Spoken.objects.filter(**subject).delete()
        if not upload:
            return None
        return Spoken.objects.create(**subject, voice=actor.account, mp3=mp3.getvalue())
