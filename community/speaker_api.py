"""The speakers whom an account records, and their consent."""

import io
from typing import Any
from uuid import UUID

from django.conf import settings
from django.db import transaction
from django.db.models import Q
from django.http import Http404, HttpResponse
from django.shortcuts import get_object_or_404
from django.utils import timezone
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from community import consent
from community.access import Actor
from community.api import MP3, ActorView, AnyAccept, ErrorSerializer, checked
from community.forms import ConsentForm
from community.limits import require_quota
from community.models import Account, Age, Consent, Gender, Role, Speaker
from speech import takes
from speech.errors import InputError
from speech.spelling import tidy

_LONGEST_SPOKEN_MS, _SPEAKERS_A_DAY = 10 * 60_000, 300


class SpeakerSerializer(serializers.ModelSerializer):
    id = serializers.UUIDField(source="uuid")

    class Meta:
        model = Speaker
        fields = ["id", "name", "by_ear"]


class ConsentSerializer(serializers.Serializer):
    is_own = serializers.BooleanField(default=False, help_text="The account's own voice.")
    version = serializers.IntegerField(min_value=1, help_text="Of the text that was shown.")
    shown_in = serializers.ChoiceField(settings.LANGUAGES)
    given_at = serializers.DateTimeField(default=timezone.now)
    spoken = serializers.FileField(required=False, help_text="The speaker saying yes.")
    is_minor = serializers.ChoiceField(["adult", "minor"])
    guardian = serializers.CharField(default="", allow_blank=True)
    guardian_agrees = serializers.BooleanField(default=False)
    name = serializers.CharField(default="", allow_blank=True, help_text="Unless `is_own`.")
    age = serializers.ChoiceField(Age.choices, default="", allow_blank=True)
    gender = serializers.ChoiceField(Gender.choices, default="", allow_blank=True)
    place = serializers.CharField(default="", allow_blank=True)
    by_ear = serializers.BooleanField(default=False)


def speakers_of(actor: Actor) -> Any:
    return SpeakerSerializer(consent.consenting(actor.speakers).order_by("name"), many=True).data


class Speakers(ActorView):
    role = Role.VOLUNTEER

    @extend_schema(responses=SpeakerSerializer(many=True))
    def get(self, request: Request) -> Response:
        """Those who may record: your own voice, which has no name, and those in your care."""
        return Response(speakers_of(self.actor))


class GiveConsent(ActorView):
    role = Role.VOLUNTEER
    parser_classes = [MultiPartParser]

    def _speaker(self, uuid: UUID, is_own: bool) -> Speaker:
        account = Account.objects.select_for_update().get(pk=self.actor.account.pk)
        if known := self.actor.speakers.filter(
            Q(account=account) if is_own else Q(uuid=uuid)
        ).first():
            return known
        if Speaker.objects.filter(uuid=uuid).exists():
            raise Http404
        return Speaker(uuid=uuid, account=account) if is_own else Speaker(uuid=uuid, carer=account)

    @extend_schema(
        request=ConsentSerializer, responses={200: SpeakerSerializer, 400: ErrorSerializer}
    )
    @transaction.atomic
    def put(self, request: Request, speaker: UUID) -> Response:
        """Store a speaker and their consent, under an id that the client made."""
        sent = checked(ConsentSerializer, request.data)
        form = ConsentForm(sent, instance=self._speaker(speaker, sent["is_own"]))
        if not form.is_valid():
            raise serializers.ValidationError(dict(form.errors))
        if form.instance.pk is None:
            witnessed = Consent.objects.filter(witness=self.actor.account)
            require_quota(self.actor, witnessed, "received_at", _SPEAKERS_A_DAY)
        consent.give_consent(
            form.instance,
            self.actor.account,
            tidy(sent["guardian"]),
            version=min(sent["version"], consent.VERSION),
            shown_in=sent["shown_in"],
            given_at=min(sent["given_at"], timezone.now()),
            spoken=sent["spoken"].read() if "spoken" in sent else b"",
        )
        return Response(SpeakerSerializer(form.instance).data)


class SpokenConsent(ActorView):
    role = Role.VOLUNTEER
    content_negotiation_class = AnyAccept

    @extend_schema(responses=MP3)
    def get(self, request: Request, speaker: UUID) -> HttpResponse:
        """A speaker's spoken consent, for them and their carer. It is never released."""
        consents = get_object_or_404(self.actor.speakers, uuid=speaker).consents
        if (given := consents.exclude(spoken=b"").order_by("pk").last()) is None:
            raise Http404
        try:
            takes.measure(io.BytesIO(given.spoken), _LONGEST_SPOKEN_MS, mp3 := io.BytesIO())
        except InputError as error:
            raise Http404 from error
        return HttpResponse(mp3.getvalue(), "audio/mpeg", headers={"Cache-Control": "no-store"})
