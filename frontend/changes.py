"""The page for "When did this change?"."""

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404

from frontend.cases import render_in_case
from indexing.cases.access import videos_of


def changes(request: HttpRequest, pk: int) -> HttpResponse:
    video = get_object_or_404(videos_of(request.user), pk=pk)
    return render_in_case(request, "frontend/changes.html", video.case_id, video=video)
