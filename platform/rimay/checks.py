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
    for code in [settings.RIMAY_LANGUAGE, *settings.RIMAY_MORE_LANGUAGES]:
        if not re.fullmatch(r"[a-z]{2,3}(-[A-Za-z0-9]{2,8})?", code):
            hint = "RIMAY_LANGUAGE and RIMAY_MORE_LANGUAGES take ISO 639 codes, such as qxp."
            problems.append(checks.Error(f"{code} is no language's code.", hint, id="rimay.E002"))
    return problems
