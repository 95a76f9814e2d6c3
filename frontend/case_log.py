"""The page of a case's audit log, which is all that is left of a closed case."""

from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render

from frontend.cases import REMEMBERED, render_in_case
from indexing.cases.access import memberships_of
from indexing.models import Case


def log(request: HttpRequest) -> HttpResponse:
    own = memberships_of(request.user)
    asked = request.GET.get("case", "")
    logged: Case | None
    if asked:
        logged = get_object_or_404(own, pk=int(asked[:20]) if asked.isdecimal() else 0)
    else:
        logged = own.filter(pk=request.session.get(REMEMBERED, 0)).first() or own.first()
    context: dict[str, Any] = {"logged": logged, "closed_cases": own.exclude(closed=None)}
    if logged:
        actions = logged.log.order_by("action").values_list("action", flat=True).distinct()
        context |= {"actions": actions, "zone": logged.time_zone}
    if logged and logged.closed:
        return render(request, "frontend/log.html", context)
    return render_in_case(request, "frontend/log.html", logged.pk if logged else None, **context)
