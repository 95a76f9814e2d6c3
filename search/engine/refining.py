"""Searches with several views of the pattern, and against things that only looked like it."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from indexing.engine.kernels import kernel
from indexing.engine.segment import DefaultSegment
from search.engine.evidence import SUMS
from search.engine.hits import EVIDENCE, EXAMPLE, POSE, SAMPLE, X, Y, size_of
from search.engine.matching import CELL, MATCH, MAX_CELLS
from search.engine.paper import PaperQuery
from search.engine.parameters import SearchParameters
from search.engine.scoring import score_hit
from search.engine.views import Query

_SAME_HIT = 0.2  # sizes apart
_SOFT_FLOOR = 1  # so far below the evidence of a possible hit


class RefinedQuery(NamedTuple):
    examples: tuple[Query, ...]  # the first query, and then each confirmed sighting
    rejected: tuple[Query, ...]


def find_refined_hits(
    segment: DefaultSegment,
    query: RefinedQuery,
    find: Callable[[Query], np.ndarray],
    parameters: SearchParameters,
) -> np.ndarray:
    """Every example finds hits, and then every example scores each."""
    found = [find(example) for example in query.examples]
    for number, hits in enumerate(found):
        hits[:, EXAMPLE] = number
    hits = np.concatenate(found)
    hits = hits[np.lexsort((-hits[:, EVIDENCE], hits[:, SAMPLE]))]
    hits = hits[_suppress_non_maxima(hits)]
    halves = half_sides(query.examples)

    def scores(examples: tuple[Query, ...]) -> np.ndarray:
        return np.array([_rescore(segment, each, parameters, hits, halves) for each in examples])

    support = scores(query.examples)
    best = np.maximum(support.max(axis=0), hits[:, EVIDENCE])
    evidence = best + parameters.consensus * (
        support.clip(min=parameters.evidence_floor).mean(axis=0) - best
    )
    if query.rejected:
        similarity = scores(query.rejected).max(axis=0) - best + parameters.rejection_margin
        evidence -= parameters.rejection * similarity.clip(min=0)
    # A verdict on one sighting may sink another, but never hides it.
    hits[:, EVIDENCE] = np.logaddexp(evidence, parameters.possible - _SOFT_FLOOR)
    return hits


def half_sides(examples: Sequence[Query | PaperQuery]) -> np.ndarray:
    return np.array([(each.half_width, each.half_height) for each in examples])


@kernel
def _suppress_non_maxima(hits: np.ndarray) -> np.ndarray:
    """Which hits repeat no better one. They come by sample, and then best first."""
    distinct = np.ones(len(hits), np.bool_)
    for number, hit in enumerate(hits):
        for earlier in range(number - 1, -1, -1):
            other = hits[earlier]
            if other[SAMPLE] != hit[SAMPLE]:
                break
            apart = np.hypot(other[X] - hit[X], other[Y] - hit[Y])
            if apart + abs(size_of(other) - size_of(hit)) < _SAME_HIT * size_of(hit):
                distinct[number] = False
    return distinct


@kernel
def _rescore(
    segment: DefaultSegment,
    query: Query,
    parameters: SearchParameters,
    hits: np.ndarray,
    halves: np.ndarray,
) -> np.ndarray:
    """The evidence that `query` finds when it is laid over each hit's box."""
    cells, matches, sums = np.empty(MAX_CELLS, CELL), np.empty(MAX_CELLS, MATCH), np.empty(SUMS)
    evidence = np.empty(len(hits), np.float32)
    for number in range(len(hits)):
        hit, own = hits[number].copy(), halves[int(hits[number, EXAMPLE])]
        for row in (POSE, POSE + 2):
            hit[row] *= own[0] / query.half_width
            hit[row + 1] *= own[1] / query.half_height
        score_hit(segment, query, parameters, hit, cells, matches, sums, False)
        evidence[number] = hit[EVIDENCE]
    return evidence
