"""The pages. Each is a shell that its script fills from the REST API."""

from dataclasses import asdict
from typing import Any, cast
from uuid import UUID

from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.models import User
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.utils.text import get_text_list
from rest_framework import serializers
from rest_framework.decorators import api_view, schema
from rest_framework.request import Request
from rest_framework.response import Response

from frontend.cases import render_in_case
from frontend.uploads import kind_of_head, plan_upload
from indexing.api.fields import ChosenCaseSerializer, parsed, validated
from indexing.cases.access import videos_of
from indexing.cases.services import zone_of_arrivals
from indexing.footage.uploads import MOST_FILES, find_upload
from indexing.media.file_types import MOST_BYTES_READ, FileKind, is_still
from indexing.models import Case
from indexing.times.parsing import parse_moment
from search.access import searches_of, tracks_of
from search.models import HIGHEST_LIMIT

MOST_CHOSEN_FILES = 100_000


def library(request: HttpRequest) -> HttpResponse:
    return render_in_case(request, "frontend/library.html", most_bytes_read=MOST_BYTES_READ)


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
        link_readers=_link_readers({*cases, *filter(None, [found.query_case])}),
    )


def _link_readers(cases: set[Case]) -> str:
    """Blank for a search of one case, which all of that case's members can open."""
    if len(cases) < 2:
        return ""
    readers = User.objects.filter(is_active=True).order_by("username")
    for case in cases:
        readers = readers.filter(pk__in=case.members.all())
    names = get_text_list([each.username for each in readers], "and")
    titles = get_text_list(sorted(f"“{case}”" for case in cases), "and")
    every = "both" if len(cases) == 2 else "all of"
    return f"Only members of {every} {titles} can open this link: {names}."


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
    kinds = serializers.ListField(
        child=serializers.ChoiceField(list(FileKind), allow_null=True),
        default=list,
        max_length=MOST_CHOSEN_FILES,
    )


@api_view(["POST"])
@schema(None)
def upload_plan(request: Request) -> Response:
    """Tell the library page which sources its chosen files make, and which files to skip."""
    chosen = validated(ChosenFilesSerializer, request.data)
    kinds = {place: FileKind(kind) for place, kind in enumerate(chosen["kinds"]) if kind}
    return Response(asdict(plan_upload(chosen["paths"], kinds)))


class FileHeadsSerializer(serializers.Serializer):
    name = serializers.ListField(child=serializers.CharField(trim_whitespace=False))
    size = serializers.ListField(child=serializers.IntegerField(min_value=0))
    head = serializers.ListField(child=serializers.FileField(allow_empty_file=True))
    near_player = serializers.ListField(child=serializers.BooleanField())

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        if len(set(map(len, attrs.values()))) > 1:
            raise serializers.ValidationError("Give every field once for each file.")
        return attrs


@api_view(["POST"])
@schema(None)
def upload_sample(request: Request) -> Response:
    """Tell the library page the kinds of files, from their first bytes. Null asks for more."""
    sent = validated(FileHeadsSerializer, request.data)
    heads = (head.read(MOST_BYTES_READ) for head in sent["head"])
    return Response(list(map(kind_of_head, sent["name"], sent["size"], heads, sent["near_player"])))


class TypedTimesSerializer(ChosenCaseSerializer):
    times = serializers.ListField(child=serializers.CharField(), max_length=MOST_CHOSEN_FILES)


@api_view(["POST"])
@schema(None)
def upload_times(request: Request) -> Response:
    """Read the times that were typed for footage, so that a bad one is met before it is sent."""
    typed = validated(TypedTimesSerializer, request.data, {"request": request})
    zone = zone_of_arrivals(cast(User, request.user), typed.get("case"))

    def read(text: str) -> dict[str, str]:
        try:
            return {"time": parse_moment(text, zone).isoformat(), "error": ""}
        except ValueError as error:
            return {"time": "", "error": str(error)}

    return Response([read(text) for text in typed["times"]])


class ArrivedFilesSerializer(serializers.Serializer):
    upload = serializers.ListField(child=serializers.CharField(), max_length=MOST_FILES)


@api_view(["POST"])
@schema(None)
def upload_videos(request: Request) -> Response:
    """Tell the library page which of the uploads that it took for stills are videos."""
    ids = validated(ArrivedFilesSerializer, request.data)["upload"]
    uploads = (parsed(find_upload, request.user, each) for each in ids)
    return Response([each.id for each in uploads if not is_still(each.name, each.path)])
