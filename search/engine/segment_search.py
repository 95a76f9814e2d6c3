"""Searches one segment. What it finds does not depend on any other."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple, cast

import numpy as np

from indexing.engine.kernels import kernel
from indexing.engine.run_table import choose_anchors
from indexing.engine.segment import AnySegment, DefaultSegment, PaperSegment
from search.engine import paper
from search.engine.hits import EXAMPLE
from search.engine.marks import marks_of
from search.engine.paper import PaperQuery
from search.engine.parameters import SearchParameters
from search.engine.peaks import cluster_votes
from search.engine.query import AnyQuery
from search.engine.refining import RefinedQuery, find_refined_hits, half_sides
from search.engine.scoring import back_project, count_likely, extend_hits, score_peaks
from search.engine.views import Query
from search.engine.voting import cast_votes

_MIN_PATCHES = 80_000  # a smaller segment is searched as hard as if it had so many
_MIN_STILLS = 8  # and with the patience of so many
_VOTERS_PER_PEAK = 3  # more peaks than that are never reached
_MAX_FIRST_NEIGHBOURS = 8
_GROWTH = 2  # times the work that the hits so far need, since more will come
_USUAL_VOTERS = 1000  # a peak's votes are scaled to so many, so that they compare across segments


class SegmentResult(NamedTuple):
    segment: AnySegment
    hits: np.ndarray
    marks: np.ndarray  # one for each hit
    support: Callable[[np.ndarray], np.ndarray]  # back-projects a hit, for the few that need it


def with_marks(answers: Sequence[SegmentResult], marks: np.ndarray) -> list[SegmentResult]:
    """`marks` takes the place of all the answers' own, end to end."""
    parts = np.split(marks, np.cumsum([len(answer.marks) for answer in answers])[:-1])
    return [answer._replace(marks=own) for answer, own in zip(answers, parts, strict=True)]


def search_segment(
    segment: AnySegment, query: AnyQuery, wanted: np.ndarray | None, parameters: SearchParameters
) -> SegmentResult:
    """Search the `wanted` samples, or all if that is None."""
    if wanted is None:
        wanted = np.ones(len(segment.frames), bool)
    examples = query.examples if isinstance(query, RefinedQuery) else (query,)
    support: Callable[[np.ndarray], np.ndarray]
    if isinstance(query, PaperQuery):
        assert isinstance(segment, PaperSegment)
        weights = paper.cast_votes(segment, query)
        hits = paper.find_hits(segment, weights, query.size, wanted, parameters)
        support = partial(paper.back_project, segment, weights)
    else:
        assert isinstance(segment, DefaultSegment)
        hits = _find_hits(segment, query, wanted, parameters)
        support = partial(_back_project, segment, cast(Sequence[Query], examples), parameters)
    moments = (segment.frames if segment.stills else segment.times).astype(float)
    halves = half_sides(examples) * (parameters.stills_margin if segment.stills else 1.0)
    return SegmentResult(segment, hits, marks_of(hits, moments, segment.sizes, halves), support)


def _back_project(
    segment: DefaultSegment,
    examples: Sequence[Query],
    parameters: SearchParameters,
    hit: np.ndarray,
) -> np.ndarray:
    return back_project(segment, examples[int(hit[EXAMPLE])], parameters, hit)


def _find_hits(
    segment: DefaultSegment,
    query: Query | RefinedQuery,
    wanted: np.ndarray,
    parameters: SearchParameters,
) -> np.ndarray:
    if not wanted.all():
        anchors = choose_anchors(segment.runs, segment.cell_runs, segment.patch_count, wanted)
        segment = segment._replace(anchors=anchors)
    find = partial(_search_until_enough, segment, parameters, wanted)
    if isinstance(query, RefinedQuery):
        return find_refined_hits(segment, query, find, parameters)
    return find(query)


@kernel
def _search_until_enough(
    segment: DefaultSegment, parameters: SearchParameters, wanted: np.ndarray, query: Query
) -> np.ndarray:
    """Search, and search again with more work for as long as the hits are too many for it.

    Work is counted in voters. Each votes for a few patches only, so hits compete for them.
    """
    patches, width = len(segment.codes), segment.sizes[:, 0].max()
    work = query.breadth * max(patches, _MIN_PATCHES) / parameters.patches_per_voter
    nearest, per_miss = parameters.neighbours, parameters.voters_per_miss
    if segment.stills:
        work *= parameters.stills_effort
        nearest, per_miss = parameters.stills_neighbours, parameters.stills_voters_per_miss
        enough = max(len(segment.times), _MIN_STILLS) * parameters.misses_per_still
        per_miss = max(per_miss, work / query.breadth / enough)
    per_neighbour = len(query.voters) / nearest
    work = min(work, _MAX_FIRST_NEIGHBOURS * per_neighbour)
    whole_leaves = (patches // len(segment.directions) + 1) * per_neighbour
    while True:
        voters = query.voters[: int(work)]
        # When the query has too few patches for the work, each looks farther.
        neighbours = round(nearest * max(work / len(voters), 1))
        votes = cast_votes(segment, query, voters, neighbours, parameters)
        clusters = cluster_votes(votes, len(segment.times), width, parameters.vote_radius)
        scale = _USUAL_VOTERS * query.breadth / len(voters)
        most, patience = int(work / _VOTERS_PER_PEAK) + 1, int(work / per_miss)
        hits = score_peaks(segment, query, parameters, clusters, scale, most, patience)
        needed = count_likely(query, parameters, hits) * parameters.voters_per_hit * query.breadth
        if needed <= work or work >= whole_leaves:
            return extend_hits(segment, query, parameters, hits, wanted)
        work = min(_GROWTH * needed, whole_leaves)
