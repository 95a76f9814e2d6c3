"""Hits as the API gives them. A thousand go in one answer, so they are built as plain values."""

from datetime import datetime, tzinfo
from typing import Any

from django.db.models import F, QuerySet

from indexing.models import Video
from search.models import Sighting

COLUMNS = (
    *("id", "video", "frame", "time", "start", "end", "box", "path", "score", "strength"),
    *("verdict", "note", "judged"),
)
VIDEO_COLUMNS = ("case", "name", "kind", "camera", "width", "height", "recorded", "correction")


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
    videos = Video.objects.only(*VIDEO_COLUMNS, *Video.TIME_FIELDS).prefetch_related("case")
    by_id = {video.pk: video for video in videos.filter(pk__in={row["video"] for row in rows})}
    return [_describe(row, by_id[row["video"]], address) for row in rows if row["video"] in by_id]


def _describe(row: dict[str, Any], video: Video, address: str) -> dict[str, Any]:
    zone, moment = video.case.zone, (row["time"], row["taken"])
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
        "time_zone": video.case.time_zone,
        "judged": local_text(row["judged"], zone),
        "judged_by": row["judge"],
        "crop": f"{pictures}/crop/",
        "picture": f"{pictures}/picture/",
        "heat_map": f"{pictures}/heat-map/",
    }


def local_text(moment: datetime | None, zone: tzinfo) -> str | None:
    return moment.astimezone(zone).isoformat() if moment else None
