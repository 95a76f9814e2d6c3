"""Reads what the watched cells showed, through any number of segments of one view."""

from collections.abc import Sequence
from enum import IntEnum
from typing import NamedTuple

import numpy as np
from scipy.ndimage import median_filter

from indexing.engine.segment import DefaultSegment
from search.changes.cells import Cells
from search.changes.looks import PLAIN, is_faint, looks_of

_QUICK_MOVE, _SLOW_MOVE = 3.0, 10.0  # seconds, over which a fixed camera's patches stay
_STEADY_SHARE = 0.25  # of the controls that show a patch; a crowd leaves more than this alone
_MOST_PASSING = 0.25  # of all the controls, that traffic over plain ground can fill
_ENOUGH_CONTROLS = 0.08  # the share that must show a patch, for darkness to be noticed
_DARK_SHARE = 0.15  # of the detail that the view had where the box was drawn


class Sight(IntEnum):
    """Whether a sample shows the place."""

    CLEAR = 0
    MOVING = 1  # the camera
    DARK = 2  # or covered
    RESTLESS = 3  # the place itself


class SegmentReading(NamedTuple):
    """A segment, and which of its samples to read. They must be whole ones."""

    segment: DefaultSegment
    samples: np.ndarray


class History(NamedTuple):
    """Samples are numbered through all the readings. Runs are by cell, and then by time."""

    sights: np.ndarray  # per sample
    # Per run of clear samples in which a cell showed one look
    cells: np.ndarray
    firsts: np.ndarray
    lasts: np.ndarray
    lengths: np.ndarray  # in seconds
    looks: np.ndarray
    keys: np.ndarray  # in ascending order: the cell times the number of samples, plus the first
    has_detail: bool  # whether there was ever a patch inside the box

    def looks_at(self, cells: np.ndarray, sample: int) -> np.ndarray:
        """Of those of the cells that were still then."""
        runs = self.keys.searchsorted(cells * len(self.sights) + sample, "right") - 1
        is_shown = (runs >= 0) & (self.cells[runs] == cells) & (self.lasts[runs] >= sample)
        return self.looks[runs[is_shown]]


def read_history(readings: Sequence[SegmentReading], cells: Cells, usual_detail: float) -> History:
    """`usual_detail` is what `detail_of` gives for a sample that shows the view well."""
    parts, offset, has_detail = [], 0, False
    for segment, samples in readings:
        shown, interval = patch_table(segment, cells.numbers)[:, samples], sample_interval(segment)
        controls = patch_table(segment, cells.numbers[cells.control], with_faint=False)
        sights = _sights(controls[:, samples], interval, usual_detail)
        clear = np.flatnonzero(sights == Sight.CLEAR)
        has_detail = has_detail or not is_faint(segment, shown[cells.inside]).all()
        rows, firsts, lasts, patches = _lasting_runs(shown[:, clear])
        spans = offset + clear[firsts], offset + clear[lasts], (lasts - firsts + 1) * interval
        parts.append((sights, rows, *spans, looks_of(segment, patches)))
        offset += len(samples)
    sights, *runs = map(np.concatenate, zip(*parts, strict=True))
    order = np.argsort(runs[0], kind="stable")
    rows, firsts, lasts, lengths, looks = (column[order] for column in runs)
    keys = rows * len(sights) + firsts
    return History(sights, rows, firsts, lasts, lengths, looks, keys, has_detail)


def sample_interval(segment: DefaultSegment) -> float:
    """The seconds that a whole sample stands for. A recorder's pause is not time in view."""
    whole = segment.times[segment.whole]
    return float(np.median(np.diff(whole))) if len(whole) > 1 else 1.0


def detail_of(segment: DefaultSegment, cells: Cells, sample: int) -> float:
    """The share of the controls that show a patch, in this sample and in the next or last."""
    shown = patch_table(segment, cells.numbers[cells.control], with_faint=False)
    other = sample - 1 if sample else min(1, shown.shape[1] - 1)
    steady = (shown[:, sample] != PLAIN) & (shown[:, sample] == shown[:, other])
    return float(steady.sum() / max(len(steady), 1))


def patch_table(segment: DefaultSegment, cells: np.ndarray, with_faint: bool = True) -> np.ndarray:
    """(cells, samples): the patch that each cell shows. See `indexing.engine.run_table`."""
    samples, bits = len(segment.times), segment.patch_bits
    starts = segment.cell_runs[cells].astype(np.int64)
    counts = segment.cell_runs[cells + 1] - starts
    own = np.repeat(starts - counts.cumsum() + counts, counts) + np.arange(counts.sum())
    words = segment.runs[own]
    # With the cells laid end to end, the table is the runs and the plain gaps between them.
    ends = np.repeat(np.arange(len(cells)) * samples, counts) + (words >> bits + 1) + 1
    begins = np.where(words >> bits & 1, np.roll(ends, 1), ends - 1)
    edges = np.r_[0, np.c_[begins, ends].ravel(), len(cells) * samples]
    patches = np.full(len(edges) - 1, PLAIN, np.int32)
    patches[1::2] = words & (1 << bits) - 1
    if not with_faint:
        patches[is_faint(segment, patches)] = PLAIN
    return patches.repeat(np.diff(edges)).reshape(len(cells), samples)


def _sights(controls: np.ndarray, interval: float, usual_detail: float) -> np.ndarray:
    quick, slow = (max(round(seconds / interval), 1) for seconds in (_QUICK_MOVE, _SLOW_MOVE))
    # A light that is on for a few seconds also leaves nothing as it was, but not for so long.
    is_drifting = median_filter(_is_unsteady(controls, slow), 2 * slow + 1, mode="mirror")
    detail = (controls != PLAIN).sum(axis=0) / max(len(controls), 1)
    is_dark = (usual_detail > _ENOUGH_CONTROLS) & (detail < _DARK_SHARE * usual_detail)
    is_moving = _is_unsteady(controls, quick) | is_drifting
    return np.select([is_dark, is_moving], [Sight.DARK, Sight.MOVING], Sight.CLEAR)


def _is_unsteady(controls: np.ndarray, lag: int) -> np.ndarray:
    """Whether few of a sample's patches are also there `lag` samples before it or after it."""
    count, samples = controls.shape
    at = np.arange(samples)
    earlier, later = (at - lag).clip(min=0), (at + lag).clip(max=samples - 1)
    # At either end there is only one other sample to compare with.
    earlier, later = np.where(at > 0, earlier, later), np.where(at < samples - 1, later, earlier)
    is_patch = controls != PLAIN
    stays = is_patch & ((controls == controls[:, earlier]) | (controls == controls[:, later]))
    textured = is_patch.sum(axis=0)
    return (textured > _MOST_PASSING * count) & (stays.sum(axis=0) < _STEADY_SHARE * textured)


def _lasting_runs(shown: np.ndarray) -> tuple[np.ndarray, ...]:
    """The row, first and last column, and patch of each run. A single sample is a thing passing."""
    repeats = np.zeros((len(shown), shown.shape[1] + 1), bool)
    np.equal(shown[:, 1:], shown[:, :-1], out=repeats[:, 1:-1])
    edges = np.flatnonzero(np.diff(repeats.ravel()))
    rows, firsts = np.divmod(edges[::2], repeats.shape[1])
    return rows, firsts, edges[1::2] % repeats.shape[1], shown[rows, firsts]
