"""The pages. Each is a shell that its script fills from the REST API."""

from dataclasses import asdict
from uuid import UUID

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from rest_framework import serializers
from rest_framework.decorators import api_view, schema
from rest_framework.request import Request
from rest_framework.response import Response

from frontend.uploads import plan_upload
from indexing.models import Video
from search.models import SearchJob

MOST_CHOSEN_FILES = 100_000


def library(request: HttpRequest) -> HttpResponse:
    return render(request, "frontend/library.html")


def video(request: HttpRequest, pk: int) -> HttpResponse:
    return render(request, "frontend/video.html", {"video": get_object_or_404(Video, pk=pk)})


def picture(request: HttpRequest) -> HttpResponse:
    return render(request, "frontend/picture.html")


def searches(request: HttpRequest) -> HttpResponse:
    return render(request, "frontend/searches.html")


def search(request: HttpRequest, pk: UUID) -> HttpResponse:
    found = get_object_or_404(SearchJob.objects.only("pk"), pk=pk)
    return render(request, "frontend/results.html", {"search": found})


class ChosenFilesSerializer(serializers.Serializer):
    paths = serializers.ListField(
        child=serializers.CharField(trim_whitespace=False), max_length=MOST_CHOSEN_FILES
    )


@api_view(["POST"])
@schema(None)
def upload_plan(request: Request) -> Response:
    """Tell the library page which sources its chosen files make, and which files to skip."""
    chosen = ChosenFilesSerializer(data=request.data)
    chosen.is_valid(raise_exception=True)
    return Response(asdict(plan_upload(chosen.validated_data["paths"])))
