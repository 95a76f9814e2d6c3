"""The pages of zones."""

from uuid import UUID

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404

from frontend.cases import render_in_case
from indexing.cases.access import videos_of
from search.access import zones_of


def zones(request: HttpRequest) -> HttpResponse:
    return render_in_case(request, "frontend/zones.html")


def new_zone(request: HttpRequest, pk: int) -> HttpResponse:
    video = get_object_or_404(videos_of(request.user), pk=pk)
    return render_in_case(request, "frontend/zone.html", video.case_id, video=video)


def zone(request: HttpRequest, pk: UUID) -> HttpResponse:
    found = get_object_or_404(zones_of(request.user), pk=pk)
    video = found.video
    return render_in_case(request, "frontend/zone.html", video.case_id, video=video, kept=found)
