"""Hits as the API gives them. A thousand go in one answer, so they are built as plain values."""

from datetime import datetime, tzinfo
from typing import Any

from django.db.models import F, QuerySet

from indexing.models import Case, Video
from search.models import Sighting

COLUMNS = (
    *("id", "video", "frame", "time", "start", "end", "box", "path", "score", "strength"),
    *("verdict", "note", "judged"),
)
VIDEO_COLUMNS = (
    "case",
    "name",
    "kind",
    "camera",
    "width",
    "height",
    "recorded",
    "correction",
    "revision",
)


def describe_hits(hits: QuerySet[Sighting], address: str) -> list[dict[str, Any]]:
    """`address` is that of the search or shared link under which the pictures are served."""
    rows: list[Any] = list(
        hits.values(
            *COLUMNS,
            judge=F("judged_by__username"),
            still_name=F("still__name"),
            still_width=F("still__width"),
            still_height=F("still__height"),
            taken=F("still__recorded_in_file"),
        )
    )
    ids = {row["video"] for row in rows}
    videos = {
        video.pk: video
        for video in Video.objects.filter(pk__in=ids).only(*VIDEO_COLUMNS, *Video.TIME_FIELDS)
    }
    cases = Case.objects.in_bulk({video.case_id for video in videos.values()})
    return [
        _describe(row, video, cases[video.case_id], address)
        for row in rows
        if (video := videos.get(row["video"]))  # it may have been deleted this moment
    ]


def _describe(row: dict[str, Any], video: Video, case: Case, address: str) -> dict[str, Any]:
    zone, moment = case.zone, (row["time"], row["taken"])
    pictures = f"{address}hits/{row['id']}"
    return {
        **{name: row[name] for name in COLUMNS},
        "source": video.name,
        "kind": video.kind,
        "camera": video.camera,
        "still": row["still_name"],
        "width": row["still_width"] or video.width,
        "height": row["still_height"] or video.height,
        "recorded": local_text(video.clock_time(*moment), zone),
        "recorder_time": local_text(video.recorder_time(*moment), zone),
        "time_zone": case.time_zone,
        "judged": local_text(row["judged"], zone),
        "judged_by": row["judge"],
        "crop": f"{pictures}/crop/{video.cache_buster}",
        "picture": f"{pictures}/picture/{video.cache_buster}",
        "heat_map": f"{pictures}/heat-map/{video.cache_buster}",
    }


def local_text(moment: datetime | None, zone: tzinfo) -> str | None:
    return moment.astimezone(zone).isoformat() if moment else None
