"""The API of the transcription desk."""

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from community.api import ActorView, checked
from community.models import Role
from recordings.models import PrivateSpan, Segment
from validation import desk, privacy, recutting, transcribing, writing
from validation.api import REFUSALS, ExcludeSerializer, SegmentSerializer
from validation.models import Transcript
from validation.vocabulary import lexicon_of

MOST_COMPLETIONS = 200


def _id(help_text: str) -> serializers.IntegerField:
    return serializers.IntegerField(
        allow_null=True, default=None, help_text=help_text, min_value=0, max_value=2**62
    )


def _text() -> serializers.CharField:
    longest = transcribing.LONGEST_TEXT
    return serializers.CharField(max_length=longest, allow_blank=True, trim_whitespace=False)


class TranscriptSerializer(serializers.ModelSerializer):
    class Meta:
        model = Transcript
        fields = ["id", "kind", "text"]


class SpanSerializer(serializers.ModelSerializer):
    class Meta:
        model = PrivateSpan
        fields = ["id", "start_ms", "end_ms"]


class NeighbourSerializer(serializers.Serializer):
    id = serializers.IntegerField()
    text = serializers.CharField()


class TaskSerializer(serializers.Serializer):
    segment = SegmentSerializer()
    number = serializers.IntegerField(help_text="Its place in the answer, from 1.")
    of = serializers.IntegerField()
    text = serializers.CharField(help_text="To start from: what was left unsent, or else `seen`'s.")
    seen = TranscriptSerializer(allow_null=True, help_text="A draft, or a person's text.")
    is_review = serializers.BooleanField(help_text="If so, review `seen`. If not, propose a text.")
    changes = serializers.ListField(
        child=serializers.ListField(child=serializers.CharField()),
        help_text="What `seen`'s writer changed: pairs of `same`, `removed` or `added`, and words.",
    )
    private = SpanSerializer(many=True)
    before = NeighbourSerializer(allow_null=True)
    after = NeighbourSerializer(allow_null=True)


class CorrectionSerializer(serializers.Serializer):
    start = serializers.IntegerField(help_text="In the text, in UTF-16 units.")
    end = serializers.IntegerField()
    text = serializers.CharField()


class WordSerializer(serializers.Serializer):
    start = serializers.IntegerField(help_text="In the text, in UTF-16 units.")
    end = serializers.IntegerField()
    start_ms = serializers.IntegerField(required=False, help_text="In the recording.")
    end_ms = serializers.IntegerField(required=False)
    is_doubtful = serializers.BooleanField()
    corrections = CorrectionSerializer(many=True)


class NextTextSerializer(ExcludeSerializer):
    after = _id("The segment just done, so as to go on with its answer.")


class ReviewSerializer(serializers.Serializer):
    text = _text()


class TypedSerializer(ReviewSerializer):
    seen = _id("The task's draft or earlier text.")


class SplitSerializer(TypedSerializer):
    rest = _text()
    at_ms = serializers.IntegerField(min_value=0, max_value=2**31 - 1)


class StartSerializer(serializers.Serializer):
    start = serializers.CharField(max_length=100)


class DeskView(ActorView):
    role = Role.VALIDATOR

    def task(self, segment: Segment) -> Response:
        return Response(TaskSerializer(desk.task(self.actor, segment)).data)


class NextText(DeskView):
    @extend_schema(request=NextTextSerializer, responses={200: TaskSerializer, 204: None})
    def post(self, request: Request) -> Response:
        """Get a segment to review or to write. Nobody else gets it for 20 minutes."""
        segment = writing.hold_next(self.actor, **checked(NextTextSerializer, request.data))
        return self.task(segment) if segment else Response(status=204)


class Open(DeskView):
    @extend_schema(request=None, responses={200: TaskSerializer, **REFUSALS})
    def post(self, request: Request, segment: int) -> Response:
        """Get this segment, to correct it or to make part of it private."""
        return self.task(desk.opened(self.actor, segment))


class Save(DeskView):
    @extend_schema(request=TypedSerializer, responses={200: WordSerializer(many=True), **REFUSALS})
    def post(self, request: Request, segment: int) -> Response:
        """Save a text as far as it is typed, and get its words' times, doubts and corrections."""
        sent = checked(TypedSerializer, request.data)
        held = transcribing.save_unsent(self.actor, segment, sent["text"], sent["seen"])
        return Response(desk.words_of(held, sent["text"]))


class Propose(DeskView):
    @extend_schema(request=TypedSerializer, responses={200: TranscriptSerializer, **REFUSALS})
    def post(self, request: Request, segment: int) -> Response:
        """Propose a segment's text."""
        sent = checked(TypedSerializer, request.data)
        proposal = transcribing.propose(self.actor, segment, sent["text"], sent["seen"])
        return Response(TranscriptSerializer(proposal).data)


class Review(DeskView):
    @extend_schema(request=ReviewSerializer, responses={200: TranscriptSerializer, **REFUSALS})
    def post(self, request: Request, transcript: int) -> Response:
        """Make another person's text gold, as it is or edited."""
        text = checked(ReviewSerializer, request.data)["text"]
        gold = transcribing.review(self.actor, transcript, text)
        return Response(TranscriptSerializer(gold).data)


class Split(DeskView):
    @extend_schema(request=SplitSerializer, responses={200: TaskSerializer, **REFUSALS})
    def post(self, request: Request, segment: int) -> Response:
        """Cut a segment, with `text` before the cut and `rest` after it. Get the first half."""
        sent = checked(SplitSerializer, request.data)
        cut = sent["at_ms"], sent["text"], sent["rest"], sent["seen"]
        return self.task(recutting.split(self.actor, segment, *cut))


class Merge(DeskView):
    @extend_schema(request=TypedSerializer, responses={200: TaskSerializer, **REFUSALS})
    def post(self, request: Request, segment: int) -> Response:
        """Join a segment with the next, and get the whole."""
        sent = checked(TypedSerializer, request.data)
        return self.task(recutting.merge(self.actor, segment, sent["text"], sent["seen"]))


class MarkPrivate(DeskView):
    @extend_schema(request=SpanSerializer, responses={200: SpanSerializer(many=True), **REFUSALS})
    def post(self, request: Request, segment: int) -> Response:
        """Silence a span in every release, and get the segment's spans."""
        marked = privacy.mark(self.actor, segment, **checked(SpanSerializer, request.data))
        return Response(SpanSerializer(privacy.spans_in(marked), many=True).data)


class UnmarkPrivate(DeskView):
    @extend_schema(responses={200: SpanSerializer(many=True), **REFUSALS})
    def delete(self, request: Request, segment: int, span: int) -> Response:
        """Make a span public again. This is for whoever marked it, and for coordinators."""
        marked = privacy.unmark(self.actor, segment, span)
        return Response(SpanSerializer(privacy.spans_in(marked), many=True).data)


class Completions(DeskView):
    @extend_schema(parameters=[StartSerializer], responses={200: list[str]})
    def get(self, request: Request) -> Response:
        """The 200 commonest words of the prompts and gold texts that begin with `start`."""
        start = checked(StartSerializer, request.query_params)["start"].lower()
        return Response(lexicon_of(self.actor.language).completions(start, MOST_COMPLETIONS))
