"""Keep requests and responses small, and tell an outage from a fault."""

import logging
from collections.abc import Callable

from django.http import HttpRequest, HttpResponse, HttpResponseBase, JsonResponse
from django.middleware.gzip import GZipMiddleware
from django.shortcuts import render
from django.template.loader import render_to_string
from django.utils.deprecation import MiddlewareMixin
from django.utils.translation import gettext as _

from jobs.outages import is_outage

logger = logging.getLogger(__name__)

MEGABYTE = 1024**2
LARGEST_BODY = 20 * MEGABYTE


class CompressMiddleware(GZipMiddleware):
    """Compress pages and JSON. Files are streamed, and their byte ranges must stay true."""

    def process_response(
        self, request: HttpRequest, response: HttpResponseBase
    ) -> HttpResponseBase:
        return response if response.streaming else super().process_response(request, response)


class BodyLimitMiddleware(MiddlewareMixin):
    """Refuse an oversized request unread. A view raises the limit with `largest_body`."""

    def process_view(
        self, request: HttpRequest, view: Callable[..., object], *arguments: object
    ) -> HttpResponse | None:
        api_view = getattr(view, "cls", None)
        length = request.META.get("CONTENT_LENGTH", "")
        if not str(length).isdecimal() or int(length) <= LARGEST_BODY:
            return None
        # A page's form is read, for its CSRF token, before the view asks who sent it.
        own = getattr(api_view or view, "largest_body", 0)
        largest = max(own(request) if callable(own) else own, LARGEST_BODY)
        if int(length) <= largest:
            return None
        detail = _("The file is larger than %(size)d MB.") % {"size": largest // MEGABYTE}
        if api_view:
            return JsonResponse({"code": "too_large", "detail": detail}, status=413)
        context = {"heading": _("That is too large"), "detail": detail}
        return render(request, "error.html", context, status=413)


class OutageMiddleware(MiddlewareMixin):
    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        if not is_outage(error):
            return None
        logger.error("The database, the store or the disk failed", exc_info=error)
        detail = _("The site had a problem. Nothing is lost: try again in a moment.")
        if request.path.startswith("/api/"):
            return JsonResponse({"code": "failed", "detail": detail}, status=503)
        return HttpResponse(render_to_string("500.html"), status=503)
