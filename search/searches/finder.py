"""Runs queries through the forests of the chosen footage."""

from collections.abc import Callable, Collection, Iterator, Sequence
from functools import cached_property
from typing import Any

import numpy as np
from django.core.exceptions import ObjectDoesNotExist

from indexing.engine.profiles import PROFILES
from indexing.footage.frames import frame_pixels
from indexing.footage.previews import preview_pixels
from indexing.media.errors import UnreadableMedia
from indexing.models import Video, VisitIndex
from search.coverage.plan import plan_search
from search.coverage.source_plan import describe
from search.engine.query import AnyQuery, prepare_query
from search.engine.rendering import ReadStill
from search.engine.searching import Progress, Target, search
from search.engine.sightings import RankedSighting
from search.filters.ranges import DateFilter
from search.filters.scope import Scope
from search.judgements.examples import Pictured
from search.models import Verdict


class Finder:
    """The chosen footage as it stood when this was made."""

    def __init__(self, scope: Scope, dates: DateFilter, profile: str) -> None:
        self.profile = profile
        self.sources = plan_search(scope, dates, profile)
        self.videos = {source.video.pk: source.video for source in self.sources}
        self.targets = [
            Target(
                source.video.pk,
                list(source.segments),
                source.keep,
                source.segments,
                source.video.notes_folder,
                _stills_reader(source.video, frame_pixels),
                _stills_reader(source.video, preview_pixels),
            )
            for source in self.sources
            if source.segments
        ]
        self.index_bytes = sum(sum(source.segments.values()) for source in self.sources)

    @cached_property
    def has_visits(self) -> bool:
        """Whether any footage of its cases has been indexed into visits."""
        cases = {video.case_id for video in self.videos.values()}
        ready = VisitIndex.objects.filter(status=VisitIndex.Status.READY)
        return ready.filter(video__case__in=cases).exists()

    def prepare(self, pictures: Sequence[Pictured], any_orientation: bool) -> AnyQuery:
        """From the query's own picture, and then any examples."""
        query, *others = pictures
        confirmed, rejected = (
            [(each.pixels, each.box) for each in others if each.verdict == verdict]
            for verdict in (Verdict.CONFIRMED, Verdict.REJECTED)
        )
        options: Any = {"confirmed": confirmed, "rejected": rejected}
        profile = PROFILES[self.profile]
        return prepare_query(
            query.pixels, query.box, profile, any_orientation=any_orientation, **options
        )

    def rank(
        self, query: AnyQuery, limit: int, only: Collection[int] | None = None
    ) -> Iterator[Progress]:
        """Rankings so far, the last being final. A sighting's key is its video's id."""
        wanted = set(self.videos if only is None else only)
        targets = [target for target in self.targets if target.key in wanted]
        return search(query, targets, limit)

    def describe_sources(self, final: Progress) -> list[dict[str, Any]]:
        return describe(self.sources, final.failed)


def _stills_reader(video: Video, pixels: Callable[[Video, int], np.ndarray]) -> ReadStill | None:
    def read(number: int) -> np.ndarray | None:
        try:
            return pixels(video, number)
        except (UnreadableMedia, ObjectDoesNotExist, OSError):  # damage, deletion or a full disk
            return None

    return read if video.is_stills else None


def hit_fields(sighting: RankedSighting) -> dict[str, Any]:
    """A sighting as plain values, rounded alike for the command and the API."""
    return {
        "frame": int(sighting.frame),
        "time": round(float(sighting.time), 6),
        "box": [round(float(value), 2) for value in sighting.box],
        "start": round(float(sighting.start), 6),
        "end": round(float(sighting.end), 6),
        "score": round(float(sighting.score), 4),
        "strength": sighting.strength,
        "path": [
            [round(when, 6), *(round(side, 1) for side in box)]
            for when, *box in sighting.path.tolist()
        ],
    }
