"""Gives the pages the server's time zone rules, so that both show a moment as the same time."""

import json

from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse
from django.utils import timezone
from django.views.decorators.cache import cache_control
from django.views.decorators.gzip import gzip_page

from indexing.times.zone_offsets import recent_offsets


@login_not_required
@gzip_page
@cache_control(public=True, max_age=86400)
def zone_offsets(request: HttpRequest) -> HttpResponse:
    offsets = json.dumps(recent_offsets(timezone.now().year + 1), separators=(",", ":"))
    return HttpResponse(f"globalThis.zoneOffsets = {offsets};\n", content_type="text/javascript")
