"""What the player and the editor call."""

from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from community.api import ActorView, ErrorSerializer, checked
from community.models import Role
from speech.soundtrack import LATEST_MS
from subtitles import editing, export, films
from subtitles.cues import Cue
from subtitles.models import Film


class CorrectionSerializer(serializers.Serializer):
    start_ms = serializers.IntegerField(min_value=0, max_value=LATEST_MS)
    end_ms = serializers.IntegerField(min_value=0, max_value=LATEST_MS)
    text = serializers.CharField(max_length=1000, allow_blank=True)
    said = serializers.CharField(
        max_length=5000, allow_blank=True, default="", help_text="Its sentence, if it was misheard."
    )


class SubtitleSerializer(serializers.Serializer):
    id = serializers.IntegerField()
    start_ms = serializers.IntegerField()
    end_ms = serializers.IntegerField()
    text = serializers.CharField()
    is_approved = serializers.BooleanField()
    sentence = serializers.IntegerField(source="sentence_id", allow_null=True)
    said = serializers.CharField(source="sentence.said", default="")


class SinceSerializer(serializers.Serializer):
    from_ms = serializers.IntegerField(
        min_value=0, max_value=2**31 - 1, default=0, help_text="The last call's `ready_ms`."
    )


class FilmProgressSerializer(serializers.Serializer):
    state = serializers.CharField(help_text=", ".join(Film.State.values))
    ready_ms = serializers.IntegerField(help_text="No new subtitle will begin before this.")
    origin = serializers.CharField(help_text="What its unapproved subtitles are.")
    subtitles = SubtitleSerializer(many=True)


_SAVING = extend_schema(
    request=CorrectionSerializer,
    responses={200: SubtitleSerializer(many=True), 400: ErrorSerializer, 409: ErrorSerializer},
)


class _FilmView(ActorView):
    role = Role.VOLUNTEER

    def saved(self, film: int, subtitle: int | None) -> Response:
        sent = checked(CorrectionSerializer, self.request.data)
        said = sent.pop("said")
        changed = editing.save(self.actor, film, subtitle, Cue(**sent), said)
        return Response(SubtitleSerializer(changed, many=True).data)


class Subtitles(_FilmView):
    @extend_schema(parameters=[SinceSerializer], responses=FilmProgressSerializer)
    def get(self, request: Request, film: int) -> Response:
        """Get the subtitles of your own film, as far as they have been made."""
        found = get_object_or_404(films.of(self.actor), pk=film)
        since = checked(SinceSerializer, request.query_params)["from_ms"]
        progress = {
            "state": films.state_of(found),
            "ready_ms": found.ready_ms,
            "origin": export.machine_label(found.is_translated, found.variety),
            "subtitles": found.subtitles.filter(start_ms__gte=since).select_related("sentence"),
        }
        return Response(
            FilmProgressSerializer(progress).data, headers={"Cache-Control": "no-store"}
        )

    @_SAVING
    def post(self, request: Request, film: int) -> Response:
        """Add a subtitle, and get every one that this has changed."""
        return self.saved(film, None)


class OneSubtitle(_FilmView):
    @extend_schema(operation_id="films_subtitles_correct")
    @_SAVING
    def post(self, request: Request, film: int, subtitle: int) -> Response:
        """Correct and approve a subtitle, and get every one that this has changed."""
        return self.saved(film, subtitle)

    @extend_schema(responses={204: None})
    def delete(self, request: Request, film: int, subtitle: int) -> Response:
        editing.delete(self.actor, film, subtitle)
        return Response(status=204)
