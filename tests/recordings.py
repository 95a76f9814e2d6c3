"""Rows for a camera's videos and their visits, with no files behind them."""

from datetime import datetime

from indexing.models import Forest, Video, VisitIndex, current_versions
from indexing.pipeline.visit_rows import visit_row
from tests.visits import found

RATE = 10


def record(case, start, seconds=600, camera="Gate", visits=None, **fields):
    """`visits` are pairs of seconds, or found visits. None leaves them not yet looked for."""
    recorded = start and datetime.fromisoformat(start)
    if recorded and not recorded.tzinfo:
        recorded = recorded.replace(tzinfo=case.zone)
    fields = {"name": f"{start}.mp4", "kind": "video", "frame_count": seconds * RATE} | fields
    times = {"recorded": recorded, "recorded_in_file": recorded, "duration": seconds}
    video = Video.objects.create(case=case, size=1, camera=camera, **times | fields)
    Forest.objects.create(video=video, profile="default", samples_per_second=2, format_version=1)
    if visits is not None:
        index = VisitIndex.objects.create(video=video, status="ready", **current_versions())
        for number, visit in enumerate(visits):
            visit_row(index, number, walk(*visit) if len(visit) == 2 else visit).save()
    return video


def walk(start, end, **options):
    boxes = {round(start * RATE): [0, 0, 40, 90], round(end * RATE): [300, 0, 40, 90]}
    return found(boxes, **options)
