"""The pages of exports."""

from uuid import UUID

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404

from frontend.cases import render_in_case
from search.access import exports_of


def exports(request: HttpRequest) -> HttpResponse:
    return render_in_case(request, "frontend/exports.html")


def export(request: HttpRequest, pk: UUID) -> HttpResponse:
    found = get_object_or_404(exports_of(request.user), pk=pk)
    case, *others = found.cases.values_list("pk", flat=True)
    return render_in_case(request, "frontend/export.html", None if others else case, export=found)
