"""Finds when a thing that stays in one place is there, and tells hidden from gone.

Its very patches come back after each gap. If it was hidden meanwhile, its cells kept changing as
something passed, or something far larger than itself stood across them. If it was gone, they showed
a steady background. A gap that could be either counts as gone.
"""

from typing import NamedTuple

import numpy as np

from indexing.engine.grid import COLUMNS, PATCH, ROWS, STEP, cell_of
from indexing.engine.kernels import kernel, lean_kernel
from indexing.engine.run_table import patch_shown, read_run
from indexing.engine.segment import DefaultSegment
from search.engine.hits import EVIDENCE, FIRST, FROM, LAST, SAMPLE, UNTIL, X, Y
from search.engine.matching import half_box
from search.engine.views import Query

MAX_UNSEEN = 2.1  # seconds between hits that need no explaining: two, and an uneven frame rate
_MAX_OCCLUSION = 120.0  # seconds, and never for longer than it is in view
_IN_VIEW = 0.5  # the share of a hit's evidence that a sample must show
_ALMOST_ALL = 0.999  # so that the sample that was scored is the best of its interval

_WATCHED_SIZE = 24  # pixels; a thing is watched on the coarsest level on which it is this large
_FLANK_START, _FLANK_END = 0.7, 1.3  # sizes outside the box, to clear the bag that a logo is on
_REFERENCES = 5  # samples with the thing in view, which show what is usually beside it
_AROUND = 2  # samples each way within a gap; a background shows in more than one of them
_USUAL = 0.25  # the share of such samples that must show a patch: one of four, but two of five
# Shares of the textured cells
_PASSING = 0.4  # in the box, that are new in each second when something passes
_DISTURBED = 0.3  # in a flank, that change when something stands there
_FEW_CELLS = 0.4  # where a smaller share are textured, one that flickers must not count for more


class _Changes(NamedTuple):
    """Shares of the textured cells."""

    changed: float  # show another patch, or none
    new: float  # show another patch


@kernel
def visible_intervals(
    segment: DefaultSegment, query: Query, peak: np.ndarray, matches: np.ndarray, wanted: np.ndarray
) -> np.ndarray:
    """A hit for each interval of `wanted` samples in which the peak's thing is there."""
    shown = _share_shown(segment, matches, int(peak[SAMPLE]))
    seen = np.flatnonzero((shown >= _IN_VIEW) & wanted)
    hits, count, start = np.empty((len(seen), len(peak)), np.float32), 0, 0
    hidden = _occluded_gaps(segment, query, peak, seen, wanted)
    for end in range(1, len(seen) + 1):
        if end < len(seen) and (seen[end] == seen[end - 1] + 1 or hidden[end]):
            continue
        hit, best = hits[count], seen[start + np.argmax(shown[seen[start:end]])]
        hit[:] = peak
        hit[SAMPLE], hit[FIRST], hit[LAST] = best, seen[start], seen[end - 1]
        hit[FROM] = 0 if hidden[start] else hit[FIRST]
        hit[UNTIL] = len(wanted) - 1 if hidden[end] else hit[LAST]
        hit[EVIDENCE] *= shown[best]
        count, start = count + 1, end
    return hits[:count]


@kernel
def _share_shown(segment: DefaultSegment, matches: np.ndarray, sample: int) -> np.ndarray:
    """For each sample, the share of the matches' evidence whose very patches it shows."""
    steps, total = np.zeros(len(segment.times) + 1), 0.0
    for match in matches:
        weight = match.weight * match.evidence
        if weight > 0:
            total += weight
            for run in range(segment.cell_runs[match.number], segment.cell_runs[match.number + 1]):
                patch, first, last = read_run(segment.runs, segment.patch_bits, run)
                if patch == match.patch:
                    steps[first] += weight
                    steps[last + 1] -= weight
    shown, running = np.empty(len(segment.times), np.float32), 0.0
    for at in range(len(shown)):
        running += steps[at]
        shown[at] = min(running / total, _ALMOST_ALL) if total else 0
    shown[sample] = 1
    return shown


@kernel
def _occluded_gaps(
    segment: DefaultSegment, query: Query, peak: np.ndarray, seen: np.ndarray, wanted: np.ndarray
) -> np.ndarray:
    """Whether it is hidden in the gap before each `seen` sample, and in that after the last."""
    hidden, times = np.zeros(len(seen) + 1, np.bool_), segment.times
    longest = min(len(seen) * (times[-1] - times[0]) / len(times), _MAX_OCCLUSION)
    if longest <= MAX_UNSEEN or len(seen) == len(times):
        return hidden
    zones = _zones(segment, query, peak)
    # The middle of each of so many equal parts.
    in_view = seen[(2 * np.arange(_REFERENCES) + 1) * len(seen) // (2 * _REFERENCES)]
    for gap in range(len(hidden)):
        first = seen[gap - 1] + 1 if gap else 0
        end = seen[gap] if gap < len(seen) else len(times)
        if first < end and times[end - 1] - times[first] <= longest and wanted[first:end].all():
            # Only a sample that is stored whole shows all that is in front.
            samples = first + np.flatnonzero(segment.whole[first:end])
            hidden[gap] = _is_occluded(segment, zones, samples, in_view)
    return hidden


@kernel
def _is_occluded(
    segment: DefaultSegment, zones: list[np.ndarray], samples: np.ndarray, in_view: np.ndarray
) -> bool:
    """Whether something is in front of the box throughout `samples`.

    The middle of a plain coat looks like a bare wall, so one of several may go unexplained.
    """
    unexplained = 0
    for number, sample in enumerate(samples):
        around = samples[max(number - _AROUND, 0) : number + _AROUND + 1]
        around = around[around != sample]
        is_passing = len(around) > 0 and _changes(segment, zones[0], sample, around).new > _PASSING
        unexplained += not (is_passing or _has_static_occluder(segment, zones[1:], sample, in_view))
        if unexplained > 1:
            return False
    return unexplained < len(samples)


@kernel
def _has_static_occluder(
    segment: DefaultSegment, flanks: list[np.ndarray], sample: int, in_view: np.ndarray
) -> bool:
    """Whether something that is not usually there reaches from above the box to below it."""
    left, right, above, below = [_changes(segment, flank, sample, in_view) for flank in flanks]
    # A change to left and right is as likely to be two people, with the empty place between them.
    across = min(above.changed, below.changed)
    # Flanks that have only turned plain held the rest of the thing, and that went too.
    return across > _DISTURBED and max(left.new, right.new, above.new, below.new) > _DISTURBED


@kernel
def _zones(segment: DefaultSegment, query: Query, hit: np.ndarray) -> list[np.ndarray]:
    """The cells in a hit's box, and then those that flank it: left, right, above and below."""
    across, down = half_box(query, hit)
    size = 2 * np.sqrt(across * down)
    level = min(
        max(int(np.log2(size / _WATCHED_SIZE)), 0), len(segment.levels) - 2
    )  # the last is empty
    overhang = (PATCH << level) / 2
    near, far = overhang + _FLANK_START * size, overhang + _FLANK_END * size
    left, top, right, bottom = hit[X] - across, hit[Y] - down, hit[X] + across, hit[Y] + down
    return [
        _cells_in(segment.levels, level, left, top, right, bottom),
        _cells_in(segment.levels, level, left - far, top, left - near, bottom),
        _cells_in(segment.levels, level, right + near, top, right + far, bottom),
        _cells_in(segment.levels, level, left, top - far, right, top - near),
        _cells_in(segment.levels, level, left, bottom + near, right, bottom + far),
    ]


@kernel
def _cells_in(
    levels: np.ndarray, level: int, left: float, top: float, right: float, bottom: float
) -> np.ndarray:
    """Those whose centres lie in a rectangle of display pixels."""
    step, cells = STEP << level, []
    first, end = max(int(left / step), 0), min(int(right / step), levels[level, COLUMNS])
    for row in range(max(int(top / step), 0), min(int(bottom / step), levels[level, ROWS])):
        for column in range(first + ((first + row) & 1), end, 2):
            cells.append(cell_of(levels, level, row, column))
    return np.array(cells)


@lean_kernel
def _changes(
    segment: DefaultSegment, cells: np.ndarray, sample: int, others: np.ndarray
) -> _Changes:
    """How the cells differ in `sample` from what they usually show in the `others`."""
    runs, bits = segment.runs, segment.patch_bits
    changed = new = textured = 0
    for cell in cells:
        start, end = segment.cell_runs[cell], segment.cell_runs[cell + 1]
        patch = patch_shown(runs, bits, start, end, sample)
        alike, is_textured = 0, patch >= 0
        for other in others:
            then = patch_shown(runs, bits, start, end, other)
            alike, is_textured = alike + (then == patch), is_textured or then >= 0
        if alike < _USUAL * len(others):
            changed, new = changed + 1, new + (patch >= 0)
        textured += is_textured
    total = max(textured, _FEW_CELLS * len(cells), 1)
    return _Changes(changed / total, new / total)
