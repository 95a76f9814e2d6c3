"""Scores peaks again from every stored patch under their boxes. No video is decoded."""

import numpy as np

from indexing.engine.grid import PATCH
from indexing.engine.kernels import kernel, lean_kernel
from indexing.engine.run_table import read_run
from indexing.engine.segment import DefaultSegment
from search.engine.evidence import SUMS, add_sums, exactness, weigh
from search.engine.hits import EVIDENCE, FIRST, HIT_COLUMNS, LAST, SAMPLE, size_of
from search.engine.matching import CELL, MATCH, MAX_CELLS, finest_level, gather, pair_off, refit
from search.engine.parameters import SearchParameters
from search.engine.views import Query

_SMALLEST_FIT = 22  # pixels; a hit that is smaller on a coarse level is only weighed there
_LEVELS = 3
_IN_VIEW = 0.5  # the share of a hit's evidence that a sample must show


@lean_kernel
def judge(
    segment: DefaultSegment,
    query: Query,
    parameters: SearchParameters,
    hit: np.ndarray,
    cells: np.ndarray,
    matches: np.ndarray,
    sums: np.ndarray,
) -> int:
    """Fit the hit from coarse to fine, and weigh it.

    Leaves the finest level's matches in `matches`, and returns their number.
    """
    finest, size, count = finest_level(query, hit), size_of(hit), 0
    coarsest = finest + (_LEVELS - 1 if segment.whole[int(hit[SAMPLE])] else 0)
    fits = 2  # on the first level that is fitted, and one on each after it
    for at in range(SUMS):
        sums[at] = 0
    for level in range(coarsest, finest - 1, -1):
        side = size / (1 << level)
        if level > finest and side < 0.85 * parameters.smallest:
            continue
        under = cells[: gather(segment, query, hit, level, cells)]
        count = pair_off(segment, query, parameters, hit, level, under, matches)
        if level == finest or side > _SMALLEST_FIT:
            for _ in range(fits):
                refit(query, parameters.stiffness, hit, level, matches[:count])
                count = pair_off(segment, query, parameters, hit, level, under, matches)
            fits = 1
        add_sums(segment, query, matches[:count], 1 if level == finest else parameters.coarse, sums)
    hit[EVIDENCE] = weigh(sums, hit, query.breadth == 1, parameters)
    hit[EVIDENCE] += exactness(matches[:count], query, hit, parameters)
    return count


@kernel
def score_peaks(
    segment: DefaultSegment,
    query: Query,
    parameters: SearchParameters,
    peaks: np.ndarray,
    wanted: np.ndarray,
    patience: int,
) -> np.ndarray:
    """Hits, from the peaks in turn until `patience` in a row have come to nothing.

    A thing that stays in one place votes in one sample only. It gives a hit for every stretch of
    `wanted` samples in which it can be seen.
    """
    cells, matches = np.empty(MAX_CELLS, CELL), np.empty(MAX_CELLS, MATCH)
    sums, shown = np.empty(SUMS), np.empty(len(wanted) + 1)
    hits = np.empty((len(peaks) + len(wanted), HIT_COLUMNS), np.float32)
    count = misses = 0
    for peak in peaks:
        found = matches[: judge(segment, query, parameters, peak, cells, matches, sums)]
        misses = 0 if peak[EVIDENCE] >= parameters.promising else misses + 1
        if peak[EVIDENCE] >= parameters.possible:
            if len(hits) - count < len(wanted):
                hits = np.concatenate((hits, np.empty_like(hits)))
            _share_shown(segment, found, int(peak[SAMPLE]), shown)
            count += _stretches(peak, shown, wanted, parameters.possible, hits[count:])
        if misses >= patience:
            break
    return hits[:count]


@lean_kernel
def _share_shown(
    segment: DefaultSegment, matches: np.ndarray, sample: int, shown: np.ndarray
) -> None:
    """For each sample, the share of the matches' evidence whose very patches it shows."""
    for at in range(len(shown)):
        shown[at] = 0
    total = 1e-9
    for match in matches:
        weight = match.weight * match.evidence
        if weight > 0 and not segment.stills:
            total += weight
            for run in range(segment.cell_runs[match.number], segment.cell_runs[match.number + 1]):
                patch, first, last = read_run(segment.run_words, segment.run_lasts, run)
                if patch == match.patch:
                    shown[first] += weight
                    shown[last + 1] -= weight
    running = 0.0
    for at in range(len(shown)):
        running += shown[at]
        shown[at] = min(running / total, 0.999)
    shown[sample] = 1


@lean_kernel
def _stretches(
    peak: np.ndarray, shown: np.ndarray, wanted: np.ndarray, least: float, hits: np.ndarray
) -> int:
    count, first, best = 0, -1, -1
    for sample in range(len(wanted) + 1):
        if sample < len(wanted) and wanted[sample] and shown[sample] >= _IN_VIEW:
            if first < 0:
                first = best = sample
            elif shown[sample] > shown[best] + 1e-6:
                best = sample
        elif first >= 0:
            hit = hits[count]
            for column in range(HIT_COLUMNS):
                hit[column] = peak[column]
            hit[SAMPLE], hit[FIRST], hit[LAST] = best, first, sample - 1
            hit[EVIDENCE] *= shown[best]
            count += hit[EVIDENCE] >= least
            first = -1
    return count


@kernel
def back_project(
    segment: DefaultSegment, query: Query, parameters: SearchParameters, hit: np.ndarray
) -> np.ndarray:
    """The patches that speak for a hit: centre x, centre y, side and weight, in display pixels."""
    cells, matches = np.empty(MAX_CELLS, CELL), np.empty(MAX_CELLS, MATCH)
    level = finest_level(query, hit)
    under = cells[: gather(segment, query, hit, level, cells)]
    found = matches[: pair_off(segment, query, parameters, hit, level, under, matches)]
    support, zoom, count = np.empty((len(found), 4), np.float32), 1 << level, 0
    for match in found:
        if match.evidence > 0:
            row = support[count]
            row[0], row[1], row[2] = match.x * zoom, match.y * zoom, PATCH * zoom
            row[3] = match.weight * match.evidence
            count += 1
    return support[:count]
