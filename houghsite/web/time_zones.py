"""Gives the pages the server's time zone rules, so that both show a moment as the same time."""

import json

import tzdata
from django.conf import settings
from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse
from django.utils import timezone
from django.views.decorators.cache import cache_control
from django.views.decorators.gzip import gzip_page

from indexing.storage import cached
from indexing.times.zone_offsets import recent_offsets


@login_not_required
@gzip_page
@cache_control(public=True, max_age=86400)
def zone_offsets(request: HttpRequest) -> HttpResponse:
    year = timezone.now().year + 1

    def write() -> bytes:
        offsets = json.dumps(recent_offsets(year), separators=(",", ":"))
        return f"globalThis.zoneOffsets = {offsets};\n".encode()

    path = settings.DATA_DIR / "cache" / f"time-zones-{tzdata.IANA_VERSION}-{year}.js"
    return HttpResponse(cached(path, write).read_bytes(), content_type="text/javascript")
