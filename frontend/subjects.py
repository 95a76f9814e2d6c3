"""The pages of subjects."""

from typing import Any
from uuid import UUID

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404

from frontend.cases import render_in_case
from search.access import subjects_of


def subjects(request: HttpRequest, is_inbox: bool = False) -> HttpResponse:
    return render_in_case(request, "frontend/subjects.html", is_inbox=is_inbox)


def subject(request: HttpRequest, pk: UUID, template: str, **context: Any) -> HttpResponse:
    found = get_object_or_404(subjects_of(request.user), pk=pk)
    return render_in_case(request, template, found.case_id, subject=found, **context)
