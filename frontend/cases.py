"""Which case a page is in, and what every page needs to know of it."""

from typing import Any

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils import timezone

from indexing.cases.access import cases_of

REMEMBERED = "case"


def render_in_case(
    request: HttpRequest, template: str, case_id: int | None = None, **context: Any
) -> HttpResponse:
    """Render a page in the given case, or else the address's, the last one opened or the newest."""
    cases = list(cases_of(request.user).values("id", "name", "time_zone"))
    by_id = {str(case["id"]): case for case in cases}
    asked = str(case_id or request.GET.get("case", ""))
    if asked and asked not in by_id:
        raise Http404
    if asked and asked != request.session.get(REMEMBERED):
        request.session[REMEMBERED] = asked
    case = by_id.get(request.session.get(REMEMBERED, "")) or next(iter(cases), None)
    zone = case["time_zone"] if case else timezone.get_default_timezone_name()
    return render(request, template, {"case": case, "cases": cases, "zone": zone, **context})
