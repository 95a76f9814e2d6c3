"""Says whether the site can do its work."""

from django.contrib.auth.decorators import login_not_required
from django.db import connection
from django.http import HttpRequest, HttpResponse
from django.views.decorators.cache import never_cache

from indexing.jobs import heartbeat
from indexing.jobs.disk_space import is_disk_full
from indexing.jobs.queues import QUEUES


def silent_queues() -> list[str]:
    needed = (name for name, queue in QUEUES.items() if queue.is_essential)
    return [queue for queue in needed if not heartbeat.is_alive(queue)]


@login_not_required
@never_cache
def healthz(request: HttpRequest) -> HttpResponse:
    connection.ensure_connection()
    if is_disk_full():
        return HttpResponse("the disk is full\n", content_type="text/plain", status=503)
    if silent := silent_queues():
        message = f"waiting for workers: {', '.join(silent)}\n"
        return HttpResponse(message, content_type="text/plain", status=503)
    return HttpResponse("ok\n", content_type="text/plain")
