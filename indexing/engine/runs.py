"""Follows each cell through time, so that a patch is described and stored once.

A run is a stretch of samples in which a cell shows one patch. A cell remembers its recent
patches: a wall that a passer-by uncovers, or a clock's digit that comes round again, starts
another run of the old patch.
"""

from typing import NamedTuple

import cv2
import numpy as np

from indexing.engine.grid import STEP, Level, cell_of, glcm_contrast, place_of
from indexing.engine.kernels import kernel, lean_kernel
from indexing.engine.run_table import LONGEST_RUN

_REMEMBERED = 24  # patches per cell
_GLIMPSE = 64  # a patch is compared by its 8x8 half-size pixels
_CODEC_NOISE = 2.0  # variance of a glimpse's pixels that is never taken for change
_MAX_NOISE = 25.0
_FEWEST = 20  # glimpses from which noise can be judged
_DIM = 0.5  # lighting
_MAX_LIGHT_SHIFT = 30  # grey levels; beyond it the stored colours would mislead
_MAX_CONTRAST_RATIO = 2.5  # in variance


class Memory(NamedTuple):
    """Arrays with room for a whole segment. Pages that stay unwritten cost nothing."""

    levels: np.ndarray  # the grid's layout
    counts: np.ndarray  # patches and runs so far
    newest: np.ndarray  # per cell: the patch last seen, or -1
    open_run: np.ndarray  # per cell: its latest run, or -1
    older: np.ndarray  # per patch: the next in its cell's list, or -1
    glimpses: np.ndarray  # per patch
    places: np.ndarray  # per patch
    runs: np.ndarray  # per run: patch, first sample, last sample


def new_memory(levels: np.ndarray, room: tuple[int, int] | None) -> Memory:
    """With `room` for so many patches and runs and one sample more, or for one still alone."""
    cells = int(levels[-1, 2])
    patches, runs = room or (0, 0)
    return Memory(
        levels,
        counts=np.zeros(2, np.int64),
        newest=np.full(cells, -1, np.int32),
        open_run=np.full(cells, -1, np.int32),
        older=np.empty(patches + cells, np.int32),
        glimpses=np.empty((patches + cells if room else 0, _GLIMPSE), np.uint8),
        places=np.empty(patches + cells, np.uint32),
        runs=np.empty((runs + cells, 3), np.int32),
    )


def observe(
    memory: Memory,
    sample: int,
    number: int,
    level: Level,
    before: Level | None,
    lighting: np.ndarray,
    min_contrast: float,
    change: float,
    *,
    admit_new: bool,
) -> tuple[np.ndarray, np.ndarray]:
    """Record what pyramid level `number` shows. Returns the new patches' corners and places."""
    noises = (0.0, 0.0) if before is None else _noises(level.half[0], before.half[0], lighting)
    contrast = glcm_contrast(level.luma, STEP)
    lighting = cv2.resize(lighting, contrast.shape[::-1], interpolation=cv2.INTER_NEAREST_EXACT)
    corners = np.empty((contrast.size // 2 + 1, 2), np.int32)
    known = memory.counts[0]
    _observe(
        memory, sample, number, level.half[0], contrast, lighting, float(min_contrast), change,
        noises, admit_new, np.empty((1, _GLIMPSE), np.uint8), corners,
    )  # fmt: skip
    return corners[: memory.counts[0] - known], memory.places[known : memory.counts[0]]


@lean_kernel
def _glimpse(half: np.ndarray, top: int, left: int, out: np.ndarray) -> None:
    for y in range(8):
        for x in range(8):
            out[0, y * 8 + x] = half[np.uint64(top + y), np.uint64(left) + np.uint64(x)]


@lean_kernel
def _compare(first: np.ndarray, row: int, second: np.ndarray) -> tuple[float, float, float, float]:
    """The variances and covariance of `first[row]` and `second[0]`, and their means' shift."""
    sum_a = sum_b = sum_aa = sum_bb = sum_ab = np.int32(0)
    for at in range(_GLIMPSE):
        a, b = np.int32(first[np.uint64(row), at]), np.int32(second[0, at])
        sum_a, sum_b = np.int32(sum_a + a), np.int32(sum_b + b)
        sum_aa, sum_bb = np.int32(sum_aa + a * a), np.int32(sum_bb + b * b)
        sum_ab = np.int32(sum_ab + a * b)
    mean_a, mean_b = sum_a / _GLIMPSE, sum_b / _GLIMPSE
    return (
        sum_aa / _GLIMPSE - mean_a * mean_a,
        sum_bb / _GLIMPSE - mean_b * mean_b,
        sum_ab / _GLIMPSE - mean_a * mean_b,
        mean_b - mean_a,
    )


def _noises(half: np.ndarray, half_before: np.ndarray, lighting: np.ndarray) -> tuple[float, float]:
    """The noise in the picture's lit parts and in its dim ones, which often have more."""
    changes, variances, lights = _sample_variation(half, half_before, lighting)
    overall, dim = _noise(changes, variances), lights < _DIM
    return overall, _noise(changes[dim], variances[dim]) if dim.sum() >= _FEWEST else overall


def _noise(changes: np.ndarray, variances: np.ndarray) -> float:
    """The variance that the sensor adds to a glimpse.

    Change between samples overstates it when the camera moves, and the calmest patches overstate
    it when all is textured, so the smaller is taken. If the change is more than a sensor could
    add, all is moving and nothing is put down to noise.
    """
    if len(changes) < _FEWEST or np.median(changes) > _MAX_NOISE:
        return 0.0
    calm = np.partition(variances, len(variances) // 10)[len(variances) // 10]
    return float(min(np.median(changes), 1.5 * calm))


@kernel
def _sample_variation(
    half: np.ndarray, half_before: np.ndarray, lighting: np.ndarray
) -> np.ndarray:
    """Rows of the change, the variance and the lighting of glimpses from all over the picture."""
    height, width = half.shape
    stride = max(4, int(np.sqrt(height * width / 600)))
    found = np.empty((3, (height // stride + 1) * (width // stride + 1)))
    now, before = np.empty((1, _GLIMPSE), np.uint8), np.empty((1, _GLIMPSE), np.uint8)
    count = 0
    for top in range(0, height - 7, stride):
        for left in range(0, width - 7, stride):
            _glimpse(half, top, left, now)
            _glimpse(half_before, top, left, before)
            variance_before, variance, covariance, _ = _compare(before, 0, now)
            if variance > 0.05:  # black bars and burnt-out sky say nothing of the sensor
                found[0, count] = (variance + variance_before) / 2 - covariance
                found[1, count] = variance
                y, x = (top + 4) * len(lighting) // height, (left + 4) * lighting.shape[1] // width
                found[2, count] = lighting[y, x]
                count += 1
    return found[:, :count]


@lean_kernel
def _is_same(
    glimpses: np.ndarray, patch: int, glimpse: np.ndarray, change: float, noise: float
) -> bool:
    then, now, covariance, shift = _compare(glimpses, patch, glimpse)
    slack = _CODEC_NOISE + 2 * noise
    spread = np.sqrt(then * now)
    return (
        spread - covariance < change * spread + slack
        and abs(shift) < _MAX_LIGHT_SHIFT
        and max(then, now) < _MAX_CONTRAST_RATIO * min(then, now) + slack
    )


@lean_kernel
def _observe(
    memory: Memory,
    sample: int,
    level: int,
    half: np.ndarray,
    contrast: np.ndarray,
    lighting: np.ndarray,
    min_contrast: float,
    change: float,
    noises: tuple[float, float],
    admit_new: bool,
    glimpse: np.ndarray,
    corners: np.ndarray,
) -> None:
    levels, counts, newest, open_run, older, glimpses, places, runs = memory
    first_new = counts[0]
    for row in range(contrast.shape[0]):
        for column in range(row & 1, contrast.shape[1], 2):
            threshold = min_contrast * lighting[row, column]
            # A run goes on at a contrast too low to start one, or it would flicker.
            if contrast[row, column] < threshold / 2:
                continue
            noise = noises[1] if lighting[row, column] < _DIM else noises[0]
            cell = cell_of(levels, level, row, column)
            patch, run = newest[cell], open_run[cell]
            _glimpse(half, row * STEP // 2, column * STEP // 2, glimpse)
            is_open = run >= 0 and runs[run, 2] == sample - 1
            if is_open and _is_same(glimpses, patch, glimpse, change, noise):
                if sample - runs[run, 1] < LONGEST_RUN:
                    runs[run, 2] = sample
                    continue
            elif contrast[row, column] < threshold or _compare(glimpse, 0, glimpse)[0] < 3 * noise:
                continue
            newer, looked = -1, 0
            while patch >= 0 and not _is_same(glimpses, patch, glimpse, change, noise):
                looked += 1
                newer, patch = patch, older[patch] if looked < _REMEMBERED else -1
            if patch < 0:
                if not admit_new:
                    continue
                patch = counts[0]
                counts[0] += 1
                for at in range(_GLIMPSE if len(glimpses) else 0):
                    glimpses[patch, at] = glimpse[0, at]
                places[patch], older[patch] = place_of(level, row, column), newest[cell]
                corners[patch - first_new, 0] = column * STEP
                corners[patch - first_new, 1] = row * STEP
            elif newer >= 0:
                older[newer], older[patch] = older[patch], newest[cell]
            newest[cell], open_run[cell] = patch, counts[1]
            runs[counts[1], 0], runs[counts[1], 1], runs[counts[1], 2] = patch, sample, sample
            counts[1] += 1
