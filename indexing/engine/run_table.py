"""The runs of a finished segment: which patch each cell shows in each sample.

Runs are sorted by cell and then by time. One takes 32 bits: its last sample, a flag and its patch,
from the top down. With the flag it begins where the run before it ended, and otherwise it lasts
for one sample. So a longer run that follows a gap is stored as two.
"""

import numpy as np

from indexing.engine.grid import FIRST_CELL, cell_of, split_place
from indexing.engine.kernels import kernel, lean_kernel

PATCH_ID, FIRST, LAST = range(3)  # the columns of runs that are not yet tabulated
# An anchor is a cell's number times the number of samples, plus a sample.
NO_ANCHOR = 0xFFFF_FFFF
_BEYOND_ALIGNMENTS = 1 << 32


def patch_bits(samples: int) -> int:
    """How many bits of a run are left for its patch."""
    return 31 - (samples - 1).bit_length()


@lean_kernel
def read_run(runs: np.ndarray, bits: int, run: int) -> tuple[int, int, int]:
    """Its patch, first sample and last sample."""
    word = np.int64(runs[np.uint64(run)])
    first = last = word >> bits + 1
    if word >> bits & 1:
        first = (np.int64(runs[np.uint64(run - 1)]) >> bits + 1) + 1
    return int(word & (1 << bits) - 1), int(first), int(last)


@lean_kernel
def patch_shown(runs: np.ndarray, bits: int, start: int, end: int, sample: int) -> int:
    """The patch of the run from `start` to `end` that covers `sample`, or -1."""
    low, count, least = np.int64(start), np.int64(end) - np.int64(start), sample << bits + 1
    if count == 0:
        return -1
    while count > 1:  # a binary search with no branch to mispredict
        half = count >> 1
        low += half * (runs[np.uint64(low + half - 1)] < least)
        count -= half
    patch, first, last = read_run(runs, bits, int(low))
    return patch if first <= sample <= last else -1


@kernel
def patches_shown(runs: np.ndarray, bits: int, starts: np.ndarray, sample: int) -> np.ndarray:
    """`patch_shown` for each cell whose runs begin at `starts`."""
    patches = np.empty(len(starts) - 1, np.int64)
    for cell in range(len(patches)):
        patches[cell] = patch_shown(runs, bits, starts[cell], starts[cell + 1], sample)
    return patches


@kernel
def tabulate_runs(
    runs: np.ndarray, bits: int, places: np.ndarray, levels: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The stored runs and where each cell's start, from (patch, first, last) in time order."""
    cells, has_head = np.empty(len(runs), np.int32), np.empty(len(runs), np.bool_)
    ends = np.full(levels[-1, FIRST_CELL], -1, np.int32)
    # A counting sort. Counts go in two places late, and filling a cell moves its start back by one.
    starts = np.zeros(levels[-1, FIRST_CELL] + 2, np.uint32)
    for run, (patch, first, last) in enumerate(runs):
        level, row, column = split_place(places[patch])
        cells[run] = cell = cell_of(levels, level, row, column)
        has_head[run], ends[cell] = first != ends[cell] and first < last, last + 1
        starts[cell + 2] += 1 + has_head[run]
    for cell in range(2, len(starts)):
        starts[cell] += starts[cell - 1]
    stored = np.empty(starts[-1], np.uint32)
    for run, (patch, first, last) in enumerate(runs):
        at = starts[cells[run] + 1]
        stored[at] = first << bits + 1 | patch
        stored[at + has_head[run]] = last << bits + 1 | (first < last) << bits | patch
        starts[cells[run] + 1] += 1 + has_head[run]
    return stored, starts[:-1]


def choose_anchors(
    runs: np.ndarray, starts: np.ndarray, patches: int, wanted: np.ndarray
) -> np.ndarray:
    """For each patch its cell in the one `wanted` sample that its votes go to, or NO_ANCHOR.

    The patches of a thing that stands still start and end at slightly different samples. Their
    most aligned samples, those divisible by the highest power of two, agree, so their votes meet.
    """
    samples = np.where(np.r_[wanted, True], np.arange(len(wanted) + 1), len(wanted))
    next_wanted = np.minimum.accumulate(samples[::-1])[::-1].copy()
    anchors = np.full(patches, NO_ANCHOR, np.uint32)
    _choose_most_aligned(runs, patch_bits(len(wanted)), starts, next_wanted, anchors)
    anchors.flags.writeable = False  # as in a mapped file, so that kernels compile once
    return anchors


@lean_kernel
def _alignment(sample: int) -> int:
    """The highest power of two that divides it. Sample 0 ranks above all others."""
    return sample & -sample if sample else _BEYOND_ALIGNMENTS


@lean_kernel
def _choose_most_aligned(
    runs: np.ndarray,
    bits: int,
    starts: np.ndarray,
    next_wanted: np.ndarray,
    anchors: np.ndarray,
) -> None:
    samples = len(next_wanted) - 1
    for cell in range(len(starts) - 1):
        origin = cell * samples
        for run in range(starts[cell], starts[cell + 1]):
            patch, first, last = read_run(runs, bits, run)
            best, sample = int(np.int64(anchors[patch])), next_wanted[first]
            while sample <= last:
                if best == NO_ANCHOR or _alignment(sample) > _alignment(best - origin):
                    best = origin + sample
                sample = next_wanted[min(sample + _alignment(sample), samples)]
            anchors[patch] = best
