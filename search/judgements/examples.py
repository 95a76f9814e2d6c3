"""The judged sightings from which a refined search learns."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np
from django.contrib.auth.models import AnonymousUser, User

from indexing.boxes import Box
from indexing.cases.access import cases_of
from indexing.media.errors import UnreadableMedia
from indexing.models import Video
from search.judgements.reviews import Reviews, places
from search.models import Judgement, SearchJob, Verdict
from search.pictures import example_picture

Example = dict[str, Any]


class Pictured(NamedTuple):
    """A box on some pixels, which a search learns from, and where in the footage that is."""

    pixels: np.ndarray
    box: Box
    video: Video | None = None
    frame: int = 0
    place: Sequence[float] = ()  # the box on that frame
    verdict: str = ""  # the query's own has none
    is_view: bool = False  # of a track


def example(video: Video, frame: int, box: list[float], verdict: str) -> Example:
    return {
        "video": video.pk,
        "revision": video.revision,
        "frame": frame,
        "box": box,
        "verdict": verdict,
    }


def choose_examples(user: User | AnonymousUser, earlier: SearchJob) -> list[Example]:
    """Its judged hits, best first, and then those of other searches for the same thing."""
    reviews = _reviews(user, earlier)
    ranked = [reviews.on(hit) for hit in places(earlier.sightings.all())]
    distinct = {each.judged.pk: each for each in [*ranked, *reviews] if each.verdict}
    return [
        example(judged.video, judged.frame, judged.box, review.verdict)
        for review in distinct.values()
        if review.verdict in Verdict.values and (judged := review.judged)
    ]


def standing_examples(user: User | AnonymousUser, earlier: SearchJob) -> list[Example]:
    """Those of its judged examples whose verdicts still stand."""
    reviews = _reviews(user, earlier)
    return [
        each
        for each in earlier.examples
        if not each.get("is_view")
        and reviews.at(each["video"], each["frame"], each["box"]).verdict == each["verdict"]
    ]


def _reviews(user: User | AnonymousUser, search: SearchJob) -> Reviews:
    judgements = Judgement.objects.filter(query_key=search.query_key)
    return Reviews(places(judgements.filter(video__case__in=cases_of(user))))


def first_examples(examples: list[Example], most: int | None = None) -> list[Example]:
    """As many of each verdict as the forests can use, or else the `most` that is given."""
    from search.engine.query import MAX_EXAMPLES

    return [
        chosen
        for verdict in Verdict.values
        for chosen in [each for each in examples if each["verdict"] == verdict][
            : most or MAX_EXAMPLES
        ]
    ]


def example_pictures(search: SearchJob) -> list[Pictured]:
    """One whose video has been deleted, or whose frame is lost, is left out."""
    examples = search.examples
    videos = Video.objects.in_bulk([each["video"] for each in examples])
    pictures = []
    for each in examples:
        if video := videos.get(each["video"]):
            place = video, each["frame"], each["box"]
            with suppress(UnreadableMedia):
                said = each["verdict"], each.get("is_view", False)
                pixels, box = example_picture(*place)
                pictures.append(Pictured(pixels, box, *place, *said))
    return pictures
