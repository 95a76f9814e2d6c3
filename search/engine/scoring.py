"""Scores peaks again from every stored patch under their boxes. No video is decoded."""

import numpy as np

from indexing.engine.grid import PATCH
from indexing.engine.kernels import kernel, lean_kernel
from indexing.engine.segment import DefaultSegment
from search.engine.evidence import SUMS, add_sums, combine_evidence, exactness, mean_shape
from search.engine.hits import (
    EVIDENCE,
    FIRST,
    FROM,
    HIT_COLUMNS,
    LAST,
    SAMPLE,
    UNTIL,
    WEIGHT,
    X,
    Y,
    size_of,
)
from search.engine.matching import (
    CELL,
    MATCH,
    MAX_CELLS,
    finest_level,
    fit_affine,
    gather_cells,
    half_box,
    match_patches,
)
from search.engine.parameters import SearchParameters
from search.engine.peaks import Clusters, take_peak
from search.engine.presence import visible_intervals
from search.engine.views import Query

_SLACK = 2.0  # pixels round a box, into which a fit may move it
_SMALLEST_FIT = 22  # pixels; a hit that is smaller on a coarse level is only weighed there
_GLANCE_SIDE = 20  # pixels, on the first level that would be fitted
_LEVELS = 4  # of the pyramid, on which a hit is scored
_FIRST_FITS = 2  # on the first level that is fitted; each after it has one
_TOO_SMALL = 0.85  # of the smallest view; a coarse level on which the hit is smaller is left out
_PROMISE_OF_VOTES, _PROMISE_OF_SIZE, _USUAL_SIDE = 0.5, 0.3, 32  # per logarithm; pixels


@lean_kernel
def _promise(hit: np.ndarray, matches: np.ndarray, side: float) -> float:
    promise = mean_shape(matches) + _PROMISE_OF_VOTES * np.log(1 + hit[WEIGHT])
    return promise + _PROMISE_OF_SIZE * np.log(side / _USUAL_SIDE)


@lean_kernel
def _glance(
    segment: DefaultSegment,
    query: Query,
    parameters: SearchParameters,
    peak: np.ndarray,
    cells: np.ndarray,
    matches: np.ndarray,
) -> float:
    """A peak's promise, from a few cells in its middle. Most peaks get no more."""
    level = finest_level(query, peak)
    if segment.whole[int(peak[SAMPLE])]:
        level = max(level, min(int(np.log2(size_of(peak) / _SMALLEST_FIT)), level + _LEVELS - 1))
    side = size_of(peak) / (1 << level)
    margin = min((_GLANCE_SIDE - side) / 2, -parameters.inset)
    under = cells[: gather_cells(segment, query, peak, level, cells, margin)]
    count = match_patches(segment, query, parameters, peak, level, under, matches)
    return _promise(peak, matches[:count], side)


@lean_kernel
def score_hit(
    segment: DefaultSegment,
    query: Query,
    parameters: SearchParameters,
    hit: np.ndarray,
    cells: np.ndarray,
    matches: np.ndarray,
    sums: np.ndarray,
    may_drop: bool,
) -> int:
    """Fit the hit from coarse to fine, and weigh it. With `may_drop`, a poor start ends it.

    Leaves the finest level's matches in `matches`, and returns their number.
    """
    finest, size, count = finest_level(query, hit), size_of(hit), 0
    coarsest = finest + (_LEVELS - 1 if segment.whole[int(hit[SAMPLE])] else 0)
    fits, needed = _FIRST_FITS, parameters.worth_fitting
    for at in range(SUMS):
        sums[at] = 0
    for level in range(coarsest, finest - 1, -1):
        side = size / (1 << level)
        if level > finest and side < _TOO_SMALL * parameters.smallest:
            continue
        under = cells[: gather_cells(segment, query, hit, level, cells, _SLACK)]
        count = match_patches(segment, query, parameters, hit, level, under, matches)
        if level == finest or side > _SMALLEST_FIT:
            for _ in range(fits):
                if may_drop and _promise(hit, matches[:count], side) < needed:
                    hit[EVIDENCE] = 0
                    return count
                needed = parameters.worth_refitting
                fit_affine(query, parameters, hit, level, matches[:count])
                count = match_patches(segment, query, parameters, hit, level, under, matches)
            fits = 1
        add_sums(segment, query, matches[:count], 1 if level == finest else parameters.coarse, sums)
    hit[EVIDENCE] = combine_evidence(sums, hit, query.breadth == 1, parameters)
    hit[EVIDENCE] += exactness(matches[:count], query, hit, parameters)
    return count


@kernel
def score_peaks(
    segment: DefaultSegment,
    query: Query,
    parameters: SearchParameters,
    clusters: Clusters,
    vote_scale: float,
    max_peaks: int,
    patience: int,
) -> np.ndarray:
    """Score peaks until `patience` in a row come to nothing. Returns the hits, by sample."""
    cells, matches, sums = np.empty(MAX_CELLS, CELL), np.empty(MAX_CELLS, MATCH), np.empty(SUMS)
    peaks = np.zeros((min(max_peaks, len(clusters.seeds)), HIT_COLUMNS), np.float32)
    scored = misses = 0
    for seed in clusters.seeds:
        peak = peaks[scored]
        if take_peak(clusters, seed, peak):
            peak[WEIGHT] *= vote_scale
            if (
                segment.stills
                or _glance(segment, query, parameters, peak, cells, matches)
                >= parameters.worth_scoring
            ):
                score_hit(
                    segment, query, parameters, peak, cells, matches, sums, not segment.stills
                )
            scored += 1
            misses = 0 if peak[EVIDENCE] >= parameters.promising else misses + 1
            if misses >= patience or scored == max_peaks:
                break
    hits = peaks[:scored][peaks[:scored, EVIDENCE] >= parameters.possible]
    return hits[np.argsort(hits[:, SAMPLE], kind="mergesort")]


@kernel
def extend_hits(
    segment: DefaultSegment,
    query: Query,
    parameters: SearchParameters,
    found: np.ndarray,
    wanted: np.ndarray,
) -> np.ndarray:
    """A thing that stays in one place votes in one sample only. Find all its `wanted` intervals."""
    cells, matches = np.empty(MAX_CELLS, CELL), np.empty(MAX_CELLS, MATCH)
    hits, count = np.empty((len(found) + len(wanted), HIT_COLUMNS), np.float32), 0
    for number, hit in enumerate(found):
        if len(hits) - count < len(wanted):
            hits = np.concatenate((hits, np.empty_like(hits)))
        # A poor fit holds part of the thing or of the background, which may outlast the thing.
        if segment.stills or _has_better_fit(query, found, number):
            hit[FIRST] = hit[LAST] = hit[FROM] = hit[UNTIL] = hit[SAMPLE]
            hits[count], count = hit, count + 1
            continue
        matched = _match_finest(segment, query, parameters, hit, cells, matches)
        for interval in visible_intervals(segment, query, hit, matches[:matched], wanted):
            hits[count] = interval
            count += interval[EVIDENCE] >= parameters.possible
    return hits[:count]


@lean_kernel
def count_likely(query: Query, parameters: SearchParameters, hits: np.ndarray) -> int:
    """How many things the likely hits are on, counted in each sample."""
    count = 0
    for number, hit in enumerate(hits):
        count += hit[EVIDENCE] >= parameters.likely and not _has_better_fit(query, hits, number)
    return count


@lean_kernel
def _has_better_fit(query: Query, hits: np.ndarray, number: int) -> bool:
    """Whether the hit's centre is in the box of a stronger one. They are in order of sample."""
    hit = hits[number]
    for step, end in ((-1, -1), (1, len(hits))):
        for at in range(number + step, end, step):
            other = hits[at]
            if other[SAMPLE] != hit[SAMPLE]:
                break
            across, down = half_box(query, other)
            is_inside = abs(hit[X] - other[X]) < across and abs(hit[Y] - other[Y]) < down
            if is_inside and other[EVIDENCE] > hit[EVIDENCE]:
                return True
    return False


@lean_kernel
def _match_finest(
    segment: DefaultSegment,
    query: Query,
    parameters: SearchParameters,
    hit: np.ndarray,
    cells: np.ndarray,
    matches: np.ndarray,
) -> int:
    level = finest_level(query, hit)
    under = cells[: gather_cells(segment, query, hit, level, cells, _SLACK)]
    return match_patches(segment, query, parameters, hit, level, under, matches)


@kernel
def back_project(
    segment: DefaultSegment, query: Query, parameters: SearchParameters, hit: np.ndarray
) -> np.ndarray:
    """The patches that support a hit: centre x, centre y, side and weight, in display pixels."""
    cells, matches = np.empty(MAX_CELLS, CELL), np.empty(MAX_CELLS, MATCH)
    found = matches[: _match_finest(segment, query, parameters, hit, cells, matches)]
    support, zoom, count = np.empty((len(found), 4), np.float32), 1 << finest_level(query, hit), 0
    for match in found:
        if match.evidence > 0:
            row = support[count]
            row[0], row[1], row[2] = match.x * zoom, match.y * zoom, PATCH * zoom
            row[3] = match.weight * match.evidence
            count += 1
    return support[:count]
