"""Verdicts: giving them, learning from them, and keeping them in a refined search."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any

import numpy as np
from django.contrib.auth.models import AnonymousUser, User
from django.db import transaction
from django.utils import timezone

from indexing import audit
from indexing.media.errors import UnreadableMedia
from indexing.models import Video
from search.engine.boxes import Box
from search.evaluation import overlap
from search.models import SearchJob, Sighting
from search.pictures import example_picture

JUDGEMENT = ("verdict", "note", "judged_by_id", "judged")
SAME_PLACE = 0.5  # intersection over union


@transaction.atomic
def judge(user: User | AnonymousUser, hit: Sighting, **changes: str) -> None:
    """Set the verdict, the note or both. The log keeps what they were each time."""
    changes = {name: value for name, value in changes.items() if value != getattr(hit, name)}
    if not changes:
        return
    for name, value in changes.items():
        setattr(hit, name, value)
    hit.judged_by_id, hit.judged = user.pk, timezone.now()
    hit.save(update_fields=[*changes, "judged_by", "judged"])
    audit.record_video(user, "judged", hit.video, search=hit.search_id, frame=hit.frame, **changes)


def choose_examples(earlier: SearchJob) -> list[dict[str, Any]]:
    """Its best-ranked judged hits, then its own examples that were not judged anew."""
    from search.engine.query import MAX_EXAMPLES

    hits = list(earlier.sightings.defer("support"))
    judged = [
        {"video": hit.video_id, "frame": hit.frame, "time": hit.time, "box": hit.box}
        | {"verdict": hit.verdict}
        for hit in hits
        if hit.verdict
    ]
    remaining = Video.objects.only("pk").in_bulk([each["video"] for each in earlier.examples])
    judged += [
        each
        for each in earlier.examples
        if each["video"] in remaining
        and not any(
            hit.judged and _shows(hit, each["video"], each["frame"], each["time"], each["box"])
            for hit in hits
        )
    ]
    return [
        example
        for verdict in Sighting.Verdict.values
        for example in [each for each in judged if each["verdict"] == verdict][:MAX_EXAMPLES]
    ]


def example_pictures(search: SearchJob) -> dict[str, list[tuple[np.ndarray, Box]]]:
    """By verdict. One whose video has been deleted, or whose frame is lost, is left out."""
    videos = Video.objects.in_bulk([example["video"] for example in search.examples])
    pictures: dict[str, list[tuple[np.ndarray, Box]]] = {}
    for example in search.examples:
        if video := videos.get(example["video"]):
            with suppress(UnreadableMedia):
                picture = example_picture(video, example["frame"], example["box"])
                pictures.setdefault(example["verdict"], []).append(picture)
    return pictures


def carry_verdicts(search: SearchJob) -> None:
    """Give a refined search's hits the verdicts that the same sightings had before."""
    earlier = search.refines
    # Other cases have other readers, for whom the notes were not written.
    if not earlier or set(earlier.cases.all()) != set(search.cases.all()):
        return
    judged = list(earlier.sightings.exclude(judged=None).defer("support"))
    carried = []
    for hit in search.sightings.defer("support"):
        same = [old for old in judged if _shows(old, hit.video_id, hit.frame, hit.time, hit.box)]
        if len(same) == 1:
            for name in JUDGEMENT:
                setattr(hit, name, getattr(same[0], name))
            carried.append(hit)
    Sighting.objects.bulk_update(carried, JUDGEMENT)


def _shows(hit: Sighting, video: int, frame: int, time: float, box: Sequence[float]) -> bool:
    """Whether a box on a frame lies on the hit's course."""
    if hit.video_id != video:
        return False
    if hit.frame == frame:
        return overlap(hit.box, box) >= SAME_PLACE
    if hit.still_id or not hit.start <= time <= hit.end:
        return False
    times, *columns = np.transpose(hit.path)
    return overlap([np.interp(time, times, column) for column in columns], box) >= SAME_PLACE
