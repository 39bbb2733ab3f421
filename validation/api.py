from typing import Any
from uuid import UUID

from django.urls import reverse
from drf_spectacular.utils import extend_schema, extend_schema_field
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from community.api import ActorView, ErrorSerializer, checked
from community.models import Role
from recordings.api import ForSpeakerSerializer, SpokenField, VolunteerView, id_list
from recordings.models import Kind, Segment
from validation import queues, reports, transcribing, voting
from validation.models import Reason, Transcript, respelled_words

_REFUSALS = dict.fromkeys([403, 409], ErrorSerializer)


class SegmentSerializer(serializers.ModelSerializer):
    recording = serializers.UUIDField(source="recording.uuid")
    kind = serializers.ChoiceField(Kind.choices, source="recording.kind")
    prompt_text = serializers.CharField(source="recording.prompt_text")
    audio = serializers.SerializerMethodField()
    spoken = SpokenField(source="spoken_id", allow_null=True)

    class Meta:
        model = Segment
        fields = ["id", "recording", "kind", "prompt_text", "start_ms", "end_ms", "audio", "spoken"]

    def get_audio(self, segment: Segment) -> str:
        return reverse("segment_audio", args=[segment.pk])


class WordSerializer(serializers.Serializer):
    text = serializers.CharField()
    start_ms = serializers.IntegerField()
    end_ms = serializers.IntegerField()
    confidence = serializers.FloatField()


class TranscriptSerializer(serializers.ModelSerializer):
    words = WordSerializer(many=True)

    class Meta:
        model = Transcript
        fields = ["id", "kind", "text", "model", "confidence", "words"]


class TextTaskSerializer(SegmentSerializer):
    transcript = serializers.SerializerMethodField(
        help_text="A proposal to review, a silver draft to correct, or null."
    )

    class Meta(SegmentSerializer.Meta):
        fields = [*SegmentSerializer.Meta.fields, "transcript"]

    @extend_schema_field(TranscriptSerializer(allow_null=True))
    def get_transcript(self, segment: Segment) -> Any:
        to_review = segment.text_state == Segment.Text.PROPOSED
        kind = Transcript.Kind.PROPOSED if to_review else Transcript.Kind.SILVER
        latest = segment.transcripts.filter(kind=kind).order_by("pk").last()
        if latest and not to_review:
            convention = segment.recording.language.convention()
            latest.text = convention.respell(latest.text)
            latest.words = respelled_words(latest.words, convention)
        return TranscriptSerializer(latest).data if latest else None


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
        Reason.choices, default=Reason.OTHER, help_text="Why an answer's segment gets a no."
    )


class ReviewSerializer(serializers.Serializer):
    text = serializers.CharField(max_length=transcribing.LONGEST_TEXT, allow_blank=True)


class ProposalSerializer(ReviewSerializer):
    draft = serializers.IntegerField(allow_null=True, default=None, help_text="The draft shown.")


class PromptReportSerializer(ForSpeakerSerializer):
    reason = serializers.ChoiceField(Reason.choices)


class RecordingReportSerializer(serializers.Serializer):
    reason = serializers.ChoiceField(Reason.choices)
    segment = serializers.IntegerField(allow_null=True, default=None)


class NextToJudge(ActorView):
    role = Role.VALIDATOR

    @extend_schema(parameters=[ListenQuerySerializer], responses=SegmentSerializer(many=True))
    def get(self, request: Request) -> Response:
        """Read clips and segments of answers that wait for your vote."""
        query = checked(ListenQuerySerializer, request.query_params)
        if query["ties_only"]:
            self.actor.require(Role.COORDINATOR)
        return Response(
            SegmentSerializer(queues.next_to_judge(self.actor, **query), many=True).data
        )


class CastVote(ActorView):
    role = Role.VALIDATOR

    @extend_schema(request=VoteSerializer, responses={204: None, **_REFUSALS})
    def post(self, request: Request, segment: int) -> Response:
        """Vote. The same vote sent again counts once."""
        voting.cast_vote(self.actor, segment, **checked(VoteSerializer, request.data))
        return Response(status=204)


class NextText(ActorView):
    role = Role.VALIDATOR

    @extend_schema(request=ExcludeSerializer, responses={200: TextTaskSerializer, 204: None})
    def post(self, request: Request) -> Response:
        """Get a segment to review or to write. Nobody else gets it for 20 minutes."""
        segment = queues.hold_next_text(self.actor, **checked(ExcludeSerializer, request.data))
        return Response(TextTaskSerializer(segment).data) if segment else Response(status=204)


class Propose(ActorView):
    role = Role.VALIDATOR

    @extend_schema(request=ProposalSerializer, responses={200: TranscriptSerializer, **_REFUSALS})
    def post(self, request: Request, segment: int) -> Response:
        """Propose a segment's text."""
        sent = checked(ProposalSerializer, request.data)
        proposal = transcribing.propose(self.actor, segment, sent["text"], sent["draft"])
        return Response(TranscriptSerializer(proposal).data)


class Review(ActorView):
    role = Role.VALIDATOR

    @extend_schema(request=ReviewSerializer, responses={200: TranscriptSerializer, **_REFUSALS})
    def post(self, request: Request, transcript: int) -> Response:
        """Make another person's proposal gold, with its text as it is or edited."""
        text = checked(ReviewSerializer, request.data)["text"]
        return Response(
            TranscriptSerializer(transcribing.review(self.actor, transcript, text)).data
        )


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
