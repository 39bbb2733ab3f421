from uuid import UUID

from django.urls import reverse
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from community.api import ActorView, ErrorSerializer, checked
from community.models import Role
from recordings.api import ForSpeakerSerializer, SpokenField, VolunteerView, id_list
from recordings.models import Kind, Segment
from validation import listening, reports, voting
from validation.models import Fault, Reason

REFUSALS = dict.fromkeys([403, 409], ErrorSerializer)


class SegmentSerializer(serializers.Serializer):
    id = serializers.IntegerField()
    recording = serializers.UUIDField(source="recording.uuid")
    kind = serializers.ChoiceField(Kind.choices, source="recording.kind")
    prompt_text = serializers.CharField(source="recording.prompt_text")
    start_ms = serializers.IntegerField()
    end_ms = serializers.IntegerField()
    audio = serializers.SerializerMethodField()
    spoken = SpokenField(source="spoken_id", allow_null=True)
    is_suspect = serializers.BooleanField(help_text="If so, it was probably misread.")

    def get_audio(self, segment: Segment) -> str:
        return reverse("segment_audio", args=[segment.pk])


class ExcludeSerializer(serializers.Serializer):
    exclude = id_list("Segments that the client has skipped.")


class ListenQuerySerializer(ExcludeSerializer):
    count = serializers.IntegerField(min_value=1, max_value=200, default=10)
    ties_only = serializers.BooleanField(default=False, help_text="For coordinators.")
    by_ear = serializers.BooleanField(
        default=False, help_text="Only answers, which need no reading."
    )
    keep = id_list("Segments that the client holds. Those that still wait are returned again.")


class VoteSerializer(serializers.Serializer):
    yes = serializers.BooleanField()
    reason = serializers.ChoiceField(
        [*Fault.choices, *Reason.choices], default=Reason.OTHER, help_text="Why it gets a no."
    )


class PromptReportSerializer(ForSpeakerSerializer):
    reason = serializers.ChoiceField(Reason.choices)


class RecordingReportSerializer(serializers.Serializer):
    reason = serializers.ChoiceField(Reason.choices)
    segment = serializers.IntegerField(allow_null=True, default=None)


class NextToJudge(ActorView):
    role = Role.VALIDATOR

    @extend_schema(request=ListenQuerySerializer, responses=SegmentSerializer(many=True))
    def post(self, request: Request) -> Response:
        """Get read clips and segments of answers to vote on. Nobody else gets them for an hour."""
        query = checked(ListenQuerySerializer, request.data)
        if query["ties_only"]:
            self.actor.require(Role.COORDINATOR)
        return Response(SegmentSerializer(listening.hold_next(self.actor, **query), many=True).data)


class CastVote(ActorView):
    role = Role.VALIDATOR

    @extend_schema(request=VoteSerializer, responses={204: None, **REFUSALS})
    def post(self, request: Request, segment: int) -> Response:
        """Vote. The same vote sent again counts once."""
        voting.cast_vote(self.actor, segment, **checked(VoteSerializer, request.data))
        return Response(status=204)

    @extend_schema(responses={204: None})
    def delete(self, request: Request, segment: int) -> Response:
        """Take your vote back."""
        voting.take_back(self.actor, segment)
        return Response(status=204)


class ReportPrompt(VolunteerView):
    @extend_schema(request=PromptReportSerializer, responses={204: None})
    def post(self, request: Request, prompt: int) -> Response:
        """Report a prompt. This speaker never gets it again."""
        sent = checked(PromptReportSerializer, request.data)
        speaker = self.speaker(sent["speaker"])
        reports.report_prompt(self.actor, self.prompt(prompt), speaker, sent["reason"])
        return Response(status=204)


class ReportRecording(VolunteerView):
    @extend_schema(request=RecordingReportSerializer, responses={204: None})
    def post(self, request: Request, recording: UUID) -> Response:
        """Take a recording out of every queue and release until a coordinator decides."""
        sent = checked(RecordingReportSerializer, request.data)
        reports.report_recording(self.actor, recording, sent["reason"], sent["segment"])
        return Response(status=204)
