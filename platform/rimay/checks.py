"""Mistakes in the environment, each with a hint."""

import re
from typing import Any

from django.conf import settings
from django.core import checks


@checks.register()
def environment(**_: Any) -> list[checks.CheckMessage]:
    problems: list[checks.CheckMessage] = []
    if settings.RIMAY_URL and not re.fullmatch(r"https?://[^/]+", settings.RIMAY_URL):
        hint = "Give the scheme and the host, with no path: https://rimay.example.org"
        problems.append(checks.Error("RIMAY_URL is not a site's address.", hint, id="rimay.E001"))
    if not re.fullmatch(r"[a-z]{2,3}(-[A-Za-z0-9]{2,8})?", settings.RIMAY_LANGUAGE):
        hint = "Give the language's ISO 639 code, such as qxp."
        problems.append(checks.Error("RIMAY_LANGUAGE is not a code.", hint, id="rimay.E002"))
    return problems
