"""What makes the site an app on a phone, which works with no connection."""

import json
from functools import cache
from pathlib import Path

from django.conf import settings
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render
from django.templatetags.static import static
from django.urls import reverse
from django.views.decorators.cache import cache_control
from django.views.decorators.http import require_safe

from community.access import Actor, page_for, public
from community.models import Role

OFFLINE_PAGES = ("read", "answer", "listen", "add_speaker", "phone", "offline")
_ONLY_ONLINE = {
    "autosave",
    "editor",
    "privacy",
    "sound",
    "wave",
    "write",
    "me",
    "studio",
    "copy",
    "refresh",
    "print",
    "choose",
    "boundaries",
    "upload",
    "film",
    "film_editor",
    "film_track",
}


@page_for(Role.VOLUNTEER)
def phone(request: HttpRequest, actor: Actor) -> HttpResponse:
    return render(request, "phone/phone.html")


@public
@require_safe
def offline(request: HttpRequest) -> HttpResponse:
    return render(request, "phone/offline.html")


@cache
def _offline_files() -> list[str]:
    root = Path(settings.STATICFILES_DIRS[0])
    scripts = [path for path in root.rglob("*.js") if path.stem not in _ONLY_ONLINE]
    names = [*(path.relative_to(root).as_posix() for path in scripts), "rimay.css"]
    return sorted(map(static, [*names, "icons.svg", "logo.svg", "band.svg"]))


@public
@cache_control(no_cache=True)
@require_safe
def service_worker(request: HttpRequest) -> HttpResponse:
    lists = {
        "files": json.dumps(_offline_files()),
        "pages": json.dumps([reverse(page) for page in OFFLINE_PAGES]),
    }
    return render(request, "phone/sw.js", lists, "text/javascript")


@public
@require_safe
def manifest(request: HttpRequest) -> JsonResponse:
    icon = {"src": static("icon.png"), "sizes": "512x512", "type": "image/png"}
    return JsonResponse(
        {
            "id": "/",
            "name": "Rimay",
            "start_url": reverse("read"),
            "scope": "/",
            "display": "standalone",
            "background_color": "#fbf4e6",
            "theme_color": "#a51d2d",
            "icons": [icon, icon | {"purpose": "maskable"}],
        },
        content_type="application/manifest+json",
    )
