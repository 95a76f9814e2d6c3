"""Runs queries over the library. `find` and the search workers both come here."""

from collections.abc import Collection, Iterator
from typing import Any

import numpy as np

from indexing.boxes import Box
from indexing.engine.profiles import PROFILES
from search.coverage.plan import describe, plan_search
from search.engine.query import AnyQuery, prepare_query
from search.engine.searching import Progress, Target, search
from search.engine.sightings import RankedSighting
from search.filters.ranges import DateFilter
from search.filters.scope import Scope


class Finder:
    """The chosen footage as it stood when this was made. Queries need no database."""

    def __init__(self, scope: Scope, dates: DateFilter, profile: str) -> None:
        self._profile = PROFILES[profile]
        self.sources = plan_search(scope, dates, profile)
        self.videos = {source.video.pk: source.video for source in self.sources}
        self.targets = [
            Target(
                source.video.pk,
                list(source.segments),
                source.keep,
                source.segments,
                source.video.notes_folder,
            )
            for source in self.sources
            if source.segments
        ]
        self.index_bytes = sum(sum(source.segments.values()) for source in self.sources)

    def prepare(self, pixels: np.ndarray, box: Box | None, **options: Any) -> AnyQuery:
        """The options are those of `prepare_query`."""
        return prepare_query(pixels, box, self._profile, **options)

    def rank(
        self, query: AnyQuery, limit: int, only: Collection[int] | None = None
    ) -> Iterator[Progress]:
        """Rankings so far, the last being final. A sighting's key is its video's id."""
        wanted = set(self.videos if only is None else only)
        targets = [target for target in self.targets if target.key in wanted]
        return search(query, targets, limit)

    def search(
        self, pixels: np.ndarray, box: Box | None, *, limit: int, **options: Any
    ) -> Iterator[Progress]:
        return self.rank(self.prepare(pixels, box, **options), limit)

    def describe_sources(self, final: Progress) -> list[dict[str, Any]]:
        return describe(self.sources, final.failed)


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
