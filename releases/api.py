from typing import Any

from django.urls import reverse
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.permissions import AllowAny
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from community.site import language_of
from releases import publishing
from releases.models import Release, ReleaseFile


class FileSerializer(serializers.ModelSerializer):
    url = serializers.SerializerMethodField()

    class Meta:
        model = ReleaseFile
        fields = ["name", "content", "size", "sha256", "url"]

    def get_url(self, file: ReleaseFile) -> str:
        path = reverse("download", args=[file.release.number, file.name])
        return str(self.context["request"].build_absolute_uri(path))


class ReleaseSerializer(serializers.ModelSerializer):
    version = serializers.CharField()
    files = FileSerializer(many=True, source="public_files")

    class Meta:
        model = Release
        fields = ["version", "name", "created_at", "statistics", "files"]


class Releases(APIView):
    authentication_classes: Any = []
    permission_classes = [AllowAny]

    @extend_schema(responses=ReleaseSerializer(many=True))
    def get(self, request: Request) -> Response:
        """The releases that can be downloaded, the newest first."""
        releases = publishing.served(language_of(request._request)).prefetch_related("files")
        return Response(ReleaseSerializer(releases, many=True, context={"request": request}).data)
