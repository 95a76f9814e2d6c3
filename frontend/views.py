"""The pages. Each is a shell that its script fills from the REST API."""

from dataclasses import asdict
from uuid import UUID

from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from rest_framework import serializers
from rest_framework.decorators import api_view, schema
from rest_framework.request import Request
from rest_framework.response import Response

from frontend.cases import render_in_case
from frontend.uploads import begins_like_footage, plan_upload
from indexing.api.fields import validated
from indexing.cases.access import videos_of
from search.access import searches_of, tracks_of
from search.models import HIGHEST_LIMIT

MOST_CHOSEN_FILES = 100_000
HEAD_BYTES = 1 << 20


def library(request: HttpRequest) -> HttpResponse:
    return render_in_case(request, "frontend/library.html")


def video(request: HttpRequest, pk: int) -> HttpResponse:
    found = get_object_or_404(videos_of(request.user), pk=pk)
    return render_in_case(request, "frontend/video.html", found.case_id, video=found)


def picture(request: HttpRequest) -> HttpResponse:
    return render_in_case(request, "frontend/picture.html")


def searches(request: HttpRequest) -> HttpResponse:
    return render_in_case(request, "frontend/searches.html")


def search(request: HttpRequest, pk: UUID) -> HttpResponse:
    found = get_object_or_404(searches_of(request.user).prefetch_related("cases"), pk=pk)
    cases = found.cases.all()
    return render_in_case(
        request,
        "frontend/results.html",
        cases[0].pk if len(cases) == 1 else None,
        search=found,
        zone=found.zone.key,
        highest_limit=HIGHEST_LIMIT,
    )


def tracks(request: HttpRequest) -> HttpResponse:
    return render_in_case(request, "frontend/tracks.html")


def track(request: HttpRequest, pk: UUID) -> HttpResponse:
    found = get_object_or_404(tracks_of(request.user), pk=pk)
    return render_in_case(request, "frontend/track.html", found.video.case_id, track=found)


@login_not_required
def shared(request: HttpRequest, token: str) -> HttpResponse:
    """The same shell for any token. The API decides what, if anything, the token shows."""
    return render(request, "frontend/shared.html", {"token": token})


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


class FileHeadSerializer(serializers.Serializer):
    head = serializers.FileField(allow_empty_file=True)
    size = serializers.IntegerField(min_value=0)
    near_player = serializers.BooleanField()


@api_view(["POST"])
@schema(None)
def upload_sample(request: Request) -> Response:
    """Tell the library page, from its first bytes, whether a file of no known suffix is footage."""
    fields = validated(FileHeadSerializer, request.data)
    head = fields.pop("head").read(HEAD_BYTES)
    return Response({"footage": begins_like_footage(head, **fields)})
