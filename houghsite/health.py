"""Says whether the site can do its work."""

from django.contrib.auth.decorators import login_not_required
from django.db import connection
from django.http import HttpRequest, HttpResponse
from django.views.decorators.cache import never_cache

from indexing import pulse
from indexing.models import IndexJob
from search.models import SearchJob


def silent_queues() -> list[str]:
    return [job.queue for job in (IndexJob, SearchJob) if not pulse.is_alive(job.queue)]


@login_not_required
@never_cache
def healthz(request: HttpRequest) -> HttpResponse:
    connection.ensure_connection()
    if silent := silent_queues():
        message = f"waiting for workers: {', '.join(silent)}\n"
        return HttpResponse(message, content_type="text/plain", status=503)
    return HttpResponse("ok\n", content_type="text/plain")
