"""What every API view shares: its actor, and one shape for errors."""

from typing import Any

from drf_spectacular.types import OpenApiTypes
from rest_framework import exceptions, serializers
from rest_framework.negotiation import DefaultContentNegotiation
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView, exception_handler, set_rollback

from community.access import Actor, actor_of
from community.models import Role
from community.refusals import RefusedError


class ErrorSerializer(serializers.Serializer):
    code = serializers.CharField(help_text="Stable, for programs.")
    detail = serializers.CharField(help_text="Translated, for people.")


class AnyAccept(DefaultContentNegotiation):
    """An audio element asks for `audio/*`, and must get audio or a JSON error, never a 406."""

    def get_accept_list(self, request: Request) -> list[str]:
        return ["*/*"]


MP3 = {(200, "audio/mpeg"): OpenApiTypes.BINARY}


class ActorView(APIView):
    """A view for `role` and those above it."""

    role: Role
    actor: Actor

    def initial(self, request: Request, *args: Any, **kwargs: Any) -> None:
        super().initial(request, *args, **kwargs)
        self.actor = actor_of(request._request)
        # A page left open on a shared phone must not send its work in the next person's name.
        own = str(self.actor.account.uuid)
        if request.headers.get("Rimay-Account", own) != own:
            raise exceptions.NotAuthenticated
        self.actor.require(self.role)


def checked(serializer: type[serializers.Serializer], data: Any) -> dict[str, Any]:
    form = serializer(data=data)
    form.is_valid(raise_exception=True)
    return dict(form.validated_data)


def _sentences(detail: Any) -> str:
    if isinstance(detail, dict):
        return " ".join(f"{field}: {_sentences(inner)}" for field, inner in detail.items())
    return " ".join(map(_sentences, detail)) if isinstance(detail, list) else str(detail)


def explain(error: Exception, context: dict[str, Any]) -> Response | None:
    if isinstance(error, RefusedError):
        set_rollback()
        return Response({"code": error.code, "detail": str(error)}, error.status)
    response = exception_handler(error, context)
    if response is not None:
        invalid = isinstance(error, exceptions.ValidationError)
        detail = response.data if invalid else response.data["detail"]
        response.data = {"code": getattr(detail, "code", "invalid"), "detail": _sentences(detail)}
    return response
