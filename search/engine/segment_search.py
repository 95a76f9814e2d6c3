"""Searches one segment. At a given effort, what it finds does not depend on any other."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import NamedTuple, cast

import numpy as np

from indexing.engine.kernels import kernel
from indexing.engine.run_table import choose_anchors
from indexing.engine.segment import AnySegment, DefaultSegment, PaperSegment
from search.engine import paper
from search.engine.hits import EVIDENCE, EXAMPLE, FIRST, LAST, POSE, SAMPLE, WEIGHT, X
from search.engine.paper import PaperQuery
from search.engine.parameters import SearchParameters
from search.engine.peaks import find_peaks
from search.engine.query import AnyQuery
from search.engine.refining import RefinedQuery, find_refined_hits, half_sides
from search.engine.scoring import back_project, score_peaks
from search.engine.sightings import CENTRE_X, END, MARK_COLUMNS, START, STRENGTH, WIDTH
from search.engine.views import Query
from search.engine.voting import cast_votes

_FEWEST_PATCHES = 80_000  # a smaller segment is searched as hard as if it had so many
_STILLS_EFFORT = 3  # a still is the only chance to see what is in it
_MOST_NEIGHBOURS = 8
_USUAL_VOTERS = 1000
# The box of a turned pattern lies between that of its ellipse (2) and that of its corners (1).
_BOX_NORM = 1.7


class Answer(NamedTuple):
    segment: AnySegment
    hits: np.ndarray
    marks: np.ndarray  # one for each hit
    support: Callable[[np.ndarray], np.ndarray]  # back-projects a hit, for the few that need it


def search_segment(
    segment: AnySegment,
    query: AnyQuery,
    wanted: np.ndarray | None,
    effort: float,
    parameters: SearchParameters,
) -> Answer:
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
        hits = _find_hits(segment, query, wanted, effort, parameters)
        support = partial(_back_project, segment, cast(Sequence[Query], examples), parameters)
    moments = (segment.frames if segment.stills else segment.times).astype(float)
    return Answer(
        segment, hits, _marks(hits, moments, segment.sizes, half_sides(examples)), support
    )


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
    effort: float,
    parameters: SearchParameters,
) -> np.ndarray:
    if not wanted.all():
        anchors = choose_anchors(segment.run_words, segment.run_lasts, segment.patch_count, wanted)
        segment = segment._replace(anchors=anchors)
    effort *= _STILLS_EFFORT if segment.stills else 1
    work = effort * max(segment.patch_count, _FEWEST_PATCHES) / parameters.patches_per_voter

    def find(example: Query) -> np.ndarray:
        return _search(segment, example, parameters, wanted, work * example.breadth)

    if isinstance(query, RefinedQuery):
        return find_refined_hits(segment, query, find, parameters)
    return find(query)


@kernel
def _search(
    segment: DefaultSegment,
    query: Query,
    parameters: SearchParameters,
    wanted: np.ndarray,
    work: float,
) -> np.ndarray:
    voters = query.voters[: int(work)]
    # When the query has too few patches for the work, each looks farther.
    neighbours = min(int(parameters.neighbours * max(work / len(voters), 1)), _MOST_NEIGHBOURS)
    votes = cast_votes(segment, query, voters, neighbours, parameters)
    work = min(work, 3 * len(query.voters))
    width = segment.sizes[:, 0].max()
    peaks = find_peaks(votes, len(wanted), width, parameters.vote_reach, int(work / 3))
    for peak in peaks:
        peak[WEIGHT] *= _USUAL_VOTERS * query.breadth / len(voters)
    return score_peaks(
        segment, query, parameters, peaks, wanted, int(work / parameters.voters_per_miss)
    )


@kernel
def _marks(
    hits: np.ndarray, moments: np.ndarray, sizes: np.ndarray, halves: np.ndarray
) -> np.ndarray:
    marks = np.empty((len(hits), MARK_COLUMNS))
    for number, hit in enumerate(hits):
        mark, first, last = marks[number], int(hit[FIRST]), int(hit[LAST])
        mark[START], mark[END], mark[STRENGTH] = moments[first], moments[last], hit[EVIDENCE]
        half_width, half_height = halves[int(hit[EXAMPLE]), 0], halves[int(hit[EXAMPLE]), 1]
        for axis in range(2):
            by_width = abs(hit[POSE + 2 * axis]) * half_width
            by_height = abs(hit[POSE + 2 * axis + 1]) * half_height
            half = (by_width**_BOX_NORM + by_height**_BOX_NORM) ** (1 / _BOX_NORM)
            side = sizes[int(hit[SAMPLE]), axis]
            low = min(max(hit[X + axis] - half, 0), side - 1)
            high = min(max(hit[X + axis] + half, low + 1), side)
            mark[CENTRE_X + axis], mark[WIDTH + axis] = (low + high) / 2, high - low
    return marks
