"""Keep requests and responses small."""

from collections.abc import Callable

from django.http import HttpRequest, HttpResponse, HttpResponseBase, JsonResponse
from django.middleware.gzip import GZipMiddleware
from django.shortcuts import render
from django.utils.deprecation import MiddlewareMixin
from django.utils.translation import gettext as _

MEGABYTE = 1024**2
LARGEST_BODY = 20 * MEGABYTE


class CompressMiddleware(GZipMiddleware):
    """Compress pages and JSON. Files are streamed, and their byte ranges must stay true."""

    def process_response(
        self, request: HttpRequest, response: HttpResponseBase
    ) -> HttpResponseBase:
        return response if response.streaming else super().process_response(request, response)


class BodyLimitMiddleware(MiddlewareMixin):
    """Refuse an oversized request unread. An API view raises the limit with `largest_body`."""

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
