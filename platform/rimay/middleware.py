"""Refuse an oversized request before a byte of it is read."""

from collections.abc import Callable

from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render
from django.utils.deprecation import MiddlewareMixin
from django.utils.translation import gettext as _

MEGABYTE = 1024**2
LARGEST_BODY = 20 * MEGABYTE


class BodyLimitMiddleware(MiddlewareMixin):
    """An API view raises the limit with a `largest_body` attribute."""

    def process_view(
        self, request: HttpRequest, view: Callable[..., object], *arguments: object
    ) -> HttpResponse | None:
        api_view = getattr(view, "cls", None)
        largest = getattr(api_view, "largest_body", LARGEST_BODY)
        length = request.META.get("CONTENT_LENGTH", "")
        if not str(length).isdecimal() or int(length) <= largest:
            return None
        detail = _("The file is larger than %(size)d MB.") % {"size": largest // MEGABYTE}
        if api_view:
            return JsonResponse({"code": "too_large", "detail": detail}, status=413)
        context = {"heading": _("That is too large"), "detail": detail}
        return render(request, "error.html", context, status=413)
