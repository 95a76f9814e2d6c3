"""The runs of a finished segment: which patch each cell shows in each sample.

Runs are sorted by cell and then by time. One takes six bytes: its last sample, and a word that
holds its patch above its length.
"""

import numpy as np

from indexing.engine.grid import FIRST_CELL, cell_of, split_place
from indexing.engine.kernels import kernel, lean_kernel

PATCH_ID, FIRST, LAST = range(3)  # the columns of runs that are not yet tabulated
_LENGTH_BITS = 8
LONGEST_RUN = 1 << _LENGTH_BITS  # samples; what stays longer starts another run
NO_ANCHOR = 0xFFFF  # the largest uint16, which no segment has as a sample


@lean_kernel
def read_run(words: np.ndarray, lasts: np.ndarray, run: int) -> tuple[int, int, int]:
    """Its patch, first sample and last sample."""
    word, last = np.int64(words[np.uint64(run)]), np.int64(lasts[np.uint64(run)])
    return int(word >> _LENGTH_BITS), int(last - (word & (LONGEST_RUN - 1))), int(last)


@lean_kernel
def patch_shown(words: np.ndarray, lasts: np.ndarray, start: int, end: int, sample: int) -> int:
    """The patch of the run from `start` to `end` that covers `sample`, or -1."""
    low, high = np.int64(start), np.int64(end)
    while low < high:
        middle = (low + high) >> 1
        if lasts[np.uint64(middle)] < sample:
            low = middle + 1
        else:
            high = middle
    if low == end:
        return -1
    patch, first, _ = read_run(words, lasts, int(low))
    return patch if first <= sample else -1


@kernel
def patches_shown(
    words: np.ndarray, lasts: np.ndarray, starts: np.ndarray, sample: int
) -> np.ndarray:
    """`patch_shown` for each cell whose runs begin at `starts`."""
    patches = np.empty(len(starts) - 1, np.int64)
    for cell in range(len(patches)):
        patches[cell] = patch_shown(words, lasts, starts[cell], starts[cell + 1], sample)
    return patches


@kernel
def tabulate_runs(
    runs: np.ndarray, places: np.ndarray, levels: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Words, last samples and where each cell's start, from (patch, first, last) in time order."""
    cells = np.empty(len(runs), np.int32)
    # A counting sort. Counts go in two places late, and filling a cell moves its start back by one.
    starts = np.zeros(levels[-1, FIRST_CELL] + 2, np.uint32)
    for run in range(len(runs)):
        level, row, column = split_place(places[runs[run, PATCH_ID]])
        cells[run] = cell_of(levels, level, row, column)
        starts[cells[run] + 2] += 1
    for cell in range(2, len(starts)):
        starts[cell] += starts[cell - 1]
    words, lasts = np.empty(len(runs), np.uint32), np.empty(len(runs), np.uint16)
    for run in range(len(runs)):
        cell = cells[run]
        at = starts[cell + 1]
        words[at] = runs[run, PATCH_ID] << _LENGTH_BITS | runs[run, LAST] - runs[run, FIRST]
        lasts[at] = runs[run, LAST]
        starts[cell + 1] += 1
    return words, lasts, starts[:-1]


def choose_anchors(
    words: np.ndarray, lasts: np.ndarray, patches: int, wanted: np.ndarray
) -> np.ndarray:
    """For each patch the one `wanted` sample that its votes go to, or NO_ANCHOR.

    The patches of a thing that stands still start and end at slightly different samples. Their
    most aligned samples, those divisible by the highest power of two, agree, so their votes meet.
    """
    samples = np.where(np.r_[wanted, True], np.arange(len(wanted) + 1), len(wanted))
    next_wanted = np.minimum.accumulate(samples[::-1])[::-1].copy()
    anchors = np.full(patches, NO_ANCHOR, np.uint16)
    _choose_most_aligned(words, lasts, next_wanted, anchors)
    anchors.flags.writeable = False  # as in a mapped file, so that kernels compile once
    return anchors


@lean_kernel
def _alignment(sample: int) -> int:
    """The highest power of two that divides it. Sample 0 ranks above all others."""
    return sample & -sample if sample else NO_ANCHOR


@lean_kernel
def _choose_most_aligned(
    words: np.ndarray, lasts: np.ndarray, next_wanted: np.ndarray, anchors: np.ndarray
) -> None:
    for run in range(len(words)):
        patch, first, last = read_run(words, lasts, run)
        best, sample = int(np.int64(anchors[patch])), next_wanted[first]
        while sample <= last:
            if best == NO_ANCHOR or _alignment(sample) > _alignment(best):
                best = sample
            sample = next_wanted[min(sample + _alignment(sample), len(next_wanted) - 1)]
        anchors[patch] = best
