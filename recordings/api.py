from typing import Any
from uuid import UUID

from django.db.models import QuerySet
from django.http import HttpResponseBase
from django.shortcuts import get_object_or_404
from django.urls import reverse
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from community import prepared
from community.access import Actor
from community.api import MP3, ActorView, AnyAccept, ErrorSerializer, checked
from community.models import Role, Speaker
from recordings import deletion, intake, pieces, playback, prompt_queue
from recordings.models import Kind, Prompt, Recording, Segment

MOST_IDS = 500


def id_list(help_text: str) -> serializers.ListField:
    child = serializers.IntegerField(min_value=1, max_value=2**63 - 1)
    return serializers.ListField(
        child=child, default=list, max_length=MOST_IDS, help_text=help_text
    )


class SpokenField(serializers.CharField):
    """The address of a spoken version, from its id."""

    def to_representation(self, value: Any) -> str:
        return reverse("spoken", args=[value])


class PromptSerializer(serializers.ModelSerializer):
    spoken = SpokenField(source="spoken_id", allow_null=True)

    class Meta:
        model = Prompt
        fields = ["id", "text", "spoken"]


class RecordingSerializer(serializers.Serializer):
    id = serializers.UUIDField(source="uuid")
    kind = serializers.ChoiceField(Kind.choices)
    prompt_text = serializers.CharField()
    sha256 = serializers.CharField()
    duration_ms = serializers.IntegerField()
    state = serializers.ChoiceField(Recording.State.choices)


class ForSpeakerSerializer(serializers.Serializer):
    speaker = serializers.UUIDField()


class PromptQuerySerializer(serializers.Serializer):
    speaker = serializers.UUIDField(default=None, help_text="Without one: spares, for anyone new.")
    by_ear = serializers.BooleanField(default=False, help_text="Only spares that are spoken.")
    kind = serializers.ChoiceField(Kind.choices)
    count = serializers.IntegerField(min_value=1, max_value=MOST_IDS, default=10)
    exclude = id_list("Prompts that the client already holds.")


class TakeSerializer(ForSpeakerSerializer):
    prompt = serializers.IntegerField()
    audio = serializers.FileField(allow_empty_file=True, required=False)
    sha256 = serializers.CharField(
        default="", help_text="Instead of `audio`, for a take sent in pieces."
    )
    elapsed_ms = serializers.IntegerField(min_value=0, default=0, help_text="By the phone's clock.")
    is_repeated = serializers.BooleanField(default=False, help_text="Made by listen-and-repeat.")


class PieceSerializer(serializers.Serializer):
    start = serializers.IntegerField(min_value=0, max_value=2**40, write_only=True)
    content = serializers.FileField(write_only=True)
    received = serializers.IntegerField(read_only=True, help_text="Where the next piece starts.")


@prepared.rows
def _speaker(actor: Actor, uuid: UUID) -> QuerySet[Speaker]:
    return actor.speakers.filter(uuid=uuid)


@prepared.rows
def _prompt(actor: Actor, pk: int) -> QuerySet[Prompt]:
    return Prompt.objects.filter(language=actor.language, is_listed=True, pk=pk)


class VolunteerView(ActorView):
    role = Role.VOLUNTEER

    def speaker(self, uuid: UUID) -> Speaker:
        return prepared.first_or_404(_speaker(self.actor, uuid))

    def prompt(self, pk: int) -> Prompt:
        return prepared.first_or_404(_prompt(self.actor, pk))


class NextPrompts(VolunteerView):
    @extend_schema(parameters=[PromptQuerySerializer], responses=PromptSerializer(many=True))
    def get(self, request: Request) -> Response:
        """The prompts that a speaker should record next, the least recorded first."""
        query = checked(PromptQuerySerializer, request.query_params)
        speaker = (uuid := query.pop("speaker")) and self.speaker(uuid)
        prompts = prompt_queue.next_prompts(self.actor.language, speaker, **query)
        return Response(PromptSerializer(prompts, many=True).data)


class SkipPrompt(VolunteerView):
    @extend_schema(request=ForSpeakerSerializer, responses={204: None})
    def post(self, request: Request, prompt: int) -> Response:
        """Offer this prompt to this speaker only after all others."""
        speaker = self.speaker(checked(ForSpeakerSerializer, request.data)["speaker"])
        prompt_queue.skip(speaker, self.prompt(prompt))
        return Response(status=204)


class Take(VolunteerView):
    parser_classes = [MultiPartParser]
    largest_body = intake.LARGEST_UPLOAD

    @extend_schema(
        request=TakeSerializer,
        responses={
            **dict.fromkeys([200, 201], RecordingSerializer),
            **dict.fromkeys([403, 409, 410, 413, 422], ErrorSerializer),
        },
    )
    def put(self, request: Request, recording: UUID) -> Response:
        """Store a take under an id that the client made. Sending it again answers 200."""
        take = checked(TakeSerializer, request.data)
        speaker, prompt = self.speaker(take.pop("speaker")), self.prompt(take.pop("prompt"))
        about, sha256 = (self.actor, recording, speaker, prompt), take.pop("sha256")
        if "audio" in take:
            stored, is_new = intake.store_take(*about, take.pop("audio"), **take)
        else:
            stored, is_new = pieces.store_take(*about, sha256, **take)
        return Response(RecordingSerializer(stored).data, 201 if is_new else 200)

    @extend_schema(responses={204: None})
    def delete(self, request: Request, recording: UUID) -> Response:
        """Delete a recording of your voice, or of one in your care, for good and everywhere."""
        pieces.of(self.actor.account, recording).delete()
        deletion.delete_recordings(playback.in_care_of(self.actor).filter(uuid=recording))
        return Response(status=204)


class TakePiece(VolunteerView):
    parser_classes = [MultiPartParser]

    @extend_schema(request=PieceSerializer, responses={200: PieceSerializer, 413: ErrorSerializer})
    def put(self, request: Request, recording: UUID) -> Response:
        """Add a piece of a long take. One that does not start at `received` is ignored."""
        piece = checked(PieceSerializer, request.data)
        received = pieces.add(
            self.actor.account, recording, piece["start"], piece["content"].read()
        )
        return Response({"received": received})


class RecordingAudio(VolunteerView):
    content_negotiation_class = AnyAccept

    @extend_schema(responses=MP3)
    def get(self, request: Request, recording: UUID) -> HttpResponseBase:
        """A whole recording, for its speaker, their carer, validators and coordinators."""
        audible = playback.audible_to(self.actor)
        return playback.play(request, get_object_or_404(audible, uuid=recording))


class SegmentAudio(VolunteerView):
    content_negotiation_class = AnyAccept

    @extend_schema(responses=MP3)
    def get(self, request: Request, segment: int) -> HttpResponseBase:
        """One segment of a recording, for the same people."""
        span = get_object_or_404(Segment.with_retired, pk=segment)
        recording = get_object_or_404(playback.audible_to(self.actor), pk=span.recording_id)
        return playback.play(request, recording, span)
