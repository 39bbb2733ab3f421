import io
from typing import Any

from django.core.paginator import Paginator
from django.db.models import F
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, render
from django.views.decorators.http import require_safe
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from community.access import Actor, page_for, public
from community.api import ActorView, ErrorSerializer, checked
from community.models import Role
from recordings import spoken as versions
from recordings.api import SpokenField
from recordings.models import Spoken
from recordings.prompt_queue import offered
from recordings.ranges import ranged_response
from speech.spelling import tidy


@page_for(Role.COORDINATOR)
def studio(request: HttpRequest, actor: Actor) -> HttpResponse:
    recorded = dict(
        Spoken.objects.filter(language=actor.language, prompt=None).values_list("screen", "pk")
    )
    search = tidy(request.GET.get("q", ""))
    prompts = offered(actor.language).filter(text__icontains=search).annotate(spoken_id=F("spoken"))
    # Questions first: one spoken question yields more speech than one spoken sentence.
    page = Paginator(prompts.order_by("kind", "key"), 20).get_page(request.GET.get("page"))
    screens = [(name, label, recorded.get(name)) for name, label in versions.SCREENS.items()]
    context = {"screens": screens, "page": page, "search": search}
    return render(request, "recordings/studio.html", context)


@public
@require_safe
def play(request: HttpRequest, spoken: int) -> HttpResponseBase:
    """A screen's instructions are public, because newcomers need them. Prompts are not."""
    audible = (
        Spoken.objects.all()
        if request.user.is_authenticated
        else Spoken.objects.filter(prompt=None)
    )
    found = get_object_or_404(audible, pk=spoken)
    return ranged_response(request, io.BytesIO(found.mp3), "audio/mpeg", str(found.pk))


class SpokenSerializer(serializers.Serializer):
    audio = serializers.FileField(write_only=True, allow_empty_file=True)
    spoken = SpokenField(source="pk", read_only=True)


class SpokenVersion(ActorView):
    role = Role.COORDINATOR
    parser_classes = [MultiPartParser]

    def subject(self) -> dict[str, Any]:
        if "prompt" in self.kwargs:
            return {
                "prompt": get_object_or_404(offered(self.actor.language), pk=self.kwargs["prompt"])
            }
        if self.kwargs["screen"] not in versions.SCREENS:
            raise Http404
        return {"screen": self.kwargs["screen"]}

    @extend_schema(
        request=SpokenSerializer, responses={200: SpokenSerializer, 422: ErrorSerializer}
    )
    def put(self, request: Request, **_: Any) -> Response:
        """Record or replace a spoken version. It is never released."""
        upload = checked(SpokenSerializer, request.data)["audio"].file
        return Response(
            SpokenSerializer(versions.replace(self.actor, upload, **self.subject())).data
        )

    @extend_schema(responses={204: None})
    def delete(self, request: Request, **_: Any) -> Response:
        versions.replace(self.actor, None, **self.subject())
        return Response(status=204)
