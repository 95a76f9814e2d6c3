"""Hits as the API gives them. Thousands go in one answer, so they are built as plain values."""

from collections.abc import Callable, Sequence
from datetime import tzinfo
from typing import Any

from django.contrib.auth.models import AnonymousUser, User
from django.db.models import QuerySet

from indexing.models import Case, Still, Video
from indexing.times.parsing import local_text
from search.judgements.reviews import Opinion, Reviews, first_verdict, latest_note
from search.judgements.services import reader
from search.models import SearchJob, Sighting
from search.pictures import crop_aspect

COLUMNS = ("id", "frame", "time", "start", "end", "box", "path", "score", "strength", "recalled")
VIDEO_COLUMNS = (
    *("case", "name", "kind", "camera", "width", "height", "recorded", "correction", "revision"),
    "time_typed",
    *Video.TIME_FIELDS,
)


def describe_hits(
    search: SearchJob,
    user: User | AnonymousUser,
    address: str,
    hits: QuerySet[Sighting] | None = None,
) -> list[dict[str, Any]]:
    """`address` is that of the search or shared link under which the pictures are served."""
    rows = list(
        (search.sightings.all() if hits is None else hits).defer("support").select_related("still")
    )
    return describe_rows(rows, Reviews.of(search), user, lambda _hit: address)


def describe_rows(
    rows: Sequence[Sighting],
    reviews: Reviews,
    user: User | AnonymousUser,
    address_of: Callable[[Sighting], str],
) -> list[dict[str, Any]]:
    """They may be of several searches."""
    videos = Video.objects.only(*VIDEO_COLUMNS).in_bulk({row.video_id for row in rows})
    cases = Case.objects.in_bulk({video.case_id for video in videos.values()})
    read = reader(user)
    described = []
    for hit in rows:
        if video := videos.get(hit.video_id):  # it may have been deleted this moment
            hit.video = video
            review, case = reviews.on(hit), cases[video.case_id]
            matched = review.show_on(hit)
            described.append(
                _describe(hit, video, hit.still, case, address_of(hit))
                | _describe_opinions(read(review), user, case.zone)
                | {"verdict": review.verdict, "matched": matched, "changes": len(review.history)}
                | {"search": hit.search_id, "weak": hit.scores_weakly and not review.opinions}
            )
    return described


def _describe(
    hit: Sighting, video: Video, still: Still | None, case: Case, address: str
) -> dict[str, Any]:
    moment = hit.time, still.recorded_in_file if still else None
    pictures = f"{address}hits/{hit.pk}"
    return {
        **{name: getattr(hit, name) for name in COLUMNS},
        "video": video.pk,
        "source": video.name,
        "kind": video.kind,
        "camera": video.camera,
        "still": still and still.name,
        "width": (still or video).width,
        "height": (still or video).height,
        "recorded": local_text(video.clock_time(*moment), case.zone),
        "recorder_time": local_text(video.recorder_time(*moment), case.zone),
        "time_zone": case.time_zone,
        "visit": hit.visit_id,
        "wearer": hit.wearer_id,
        "views": [f"{pictures}/views/{frame}/{video.cache_buster}" for frame, *_ in hit.views],
        "crop": f"{pictures}/crop/{video.cache_buster}",
        "crop_aspect": crop_aspect(hit.box, (still or video).width, (still or video).height),
        "picture": f"{pictures}/picture/{video.cache_buster}",
        "heat_map": f"{pictures}/heat-map/{video.cache_buster}",
    }


def _describe_opinions(
    opinions: Sequence[Opinion], user: User | AnonymousUser, zone: tzinfo
) -> dict[str, Any]:
    first, latest = first_verdict(opinions), latest_note(opinions)
    return {
        "judged_by": first and first.author_name,
        "judged": first and local_text(first.judged, zone),
        "note": latest.note if latest else "",
        "judgements": [
            {
                "author": each.author_name,
                "is_yours": each.author_id == user.pk,
                "verdict": each.verdict,
                "judged": local_text(each.judged, zone),
                "note": each.note,
                "noted": local_text(each.noted, zone),
            }
            for each in opinions
        ],
    }
