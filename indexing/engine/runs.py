"""Follows each cell through time, so that a patch is described and stored once.

A run is a stretch of samples in which a cell shows one patch. Each cell keeps a codebook of its
recent patches, as in background subtraction: a wall that a passer-by uncovers, or a clock's digit
that comes round again, starts another run of the old patch. Patches are compared by their
thumbnails, which are their 8x8 half-size pixels.
"""

from typing import NamedTuple

import cv2
import numpy as np

from indexing.engine.grid import (
    FIRST_CELL,
    HALF_PATCH,
    STEP,
    Level,
    cell_of,
    glcm_contrast,
    place_of,
)
from indexing.engine.kernels import kernel, lean_kernel
from indexing.engine.run_table import FIRST, LAST, PATCH_ID

PATCHES, RUNS = range(2)  # the places in `Codebooks.counts`
_CODEBOOK_SIZE = 24  # patches per cell
_THUMBNAIL = HALF_PATCH**2  # pixels
_CODEC_NOISE = 2.0  # variance of a thumbnail's pixels that is never taken for change
_MAX_NOISE = 25.0  # variance; no sensor adds more
_NOISE_SAMPLES = 600  # thumbnails, roughly, from which a picture's noise is estimated
_MIN_NOISE_SAMPLES = 20
_MIN_NOISE_STRIDE = HALF_PATCH // 2  # so that they overlap by half at most
_CLIPPED_VARIANCE = 0.05  # black bars and burnt-out sky, which say nothing of the sensor
_FLATTEST_ONE_IN = 10  # the variance at this rank from the bottom bounds the noise,
_FLAT_TO_NOISE = 1.5  # with this allowance for their being the flattest by chance
_NOISE_TOLERANCE = 2  # times the noise: a difference that is not taken for change
_MIN_SIGNAL_TO_NOISE = 3  # in variance, for a patch to start a run
_HYSTERESIS = 2  # a run goes on at a contrast this many times too low to start one
_DIM = 0.5  # in the lighting map; places below it have their own estimate of noise
_MAX_LIGHT_SHIFT = 30  # grey levels; beyond it the stored colours would mislead
_MAX_CONTRAST_RATIO = 2.5  # in variance


class Codebooks(NamedTuple):
    """Arrays with room for a whole segment. Pages that stay unwritten cost nothing."""

    levels: np.ndarray  # the grid's layout
    counts: np.ndarray  # patches and runs so far
    newest: np.ndarray  # per cell: the patch last seen, or -1
    open_run: np.ndarray  # per cell: its latest run, or -1
    older: np.ndarray  # per patch: the next in its cell's list, or -1
    thumbnails: np.ndarray  # per patch
    places: np.ndarray  # per patch
    runs: np.ndarray  # per run: patch, first sample, last sample


def new_codebooks(levels: np.ndarray, capacity: tuple[int, int] | None) -> Codebooks:
    """With `capacity` for so many patches and runs and one sample more, or for one still alone."""
    cells = int(levels[-1, FIRST_CELL])
    patches, runs = capacity or (0, 0)
    return Codebooks(
        levels,
        counts=np.zeros(2, np.int64),
        newest=np.full(cells, -1, np.int32),
        open_run=np.full(cells, -1, np.int32),
        older=np.empty(patches + cells, np.int32),
        thumbnails=np.empty((patches + cells if capacity else 0, _THUMBNAIL), np.uint8),
        places=np.empty(patches + cells, np.uint32),
        runs=np.empty((runs + cells, 3), np.int32),
    )


def update_codebooks(
    codebooks: Codebooks,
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
    corners = np.empty((contrast.size // 2 + 1, 2), np.int32)  # half of the cells are used
    known = codebooks.counts[PATCHES]
    _update_codebooks(
        codebooks, sample, number, level.half[0], contrast, lighting, float(min_contrast), change,
        noises, admit_new, np.empty((1, _THUMBNAIL), np.uint8), corners,
    )  # fmt: skip
    count = codebooks.counts[PATCHES]
    return corners[: count - known], codebooks.places[known:count]


@lean_kernel
def _cut_thumbnail(half: np.ndarray, top: int, left: int, out: np.ndarray) -> None:
    for y in range(HALF_PATCH):
        for x in range(HALF_PATCH):
            out[0, y * HALF_PATCH + x] = half[np.uint64(top + y), np.uint64(left) + np.uint64(x)]


@lean_kernel
def _compare(first: np.ndarray, row: int, second: np.ndarray) -> tuple[float, float, float, float]:
    """The variances and covariance of `first[row]` and `second[0]`, and their means' shift."""
    sum_a = sum_b = sum_aa = sum_bb = sum_ab = np.int32(0)
    for at in range(_THUMBNAIL):
        a, b = np.int32(first[np.uint64(row), at]), np.int32(second[0, at])
        sum_a, sum_b = np.int32(sum_a + a), np.int32(sum_b + b)
        sum_aa, sum_bb = np.int32(sum_aa + a * a), np.int32(sum_bb + b * b)
        sum_ab = np.int32(sum_ab + a * b)
    mean_a, mean_b = sum_a / _THUMBNAIL, sum_b / _THUMBNAIL
    return (
        sum_aa / _THUMBNAIL - mean_a * mean_a,
        sum_bb / _THUMBNAIL - mean_b * mean_b,
        sum_ab / _THUMBNAIL - mean_a * mean_b,
        mean_b - mean_a,
    )


@kernel
def _noises(half: np.ndarray, half_before: np.ndarray, lighting: np.ndarray) -> tuple[float, float]:
    """The noise in the picture's lit parts and in its dim ones, which often have more."""
    found = _sample_variation(half, half_before, lighting)
    changes, variances, dim = found[0], found[1], found[2] < _DIM
    overall = _noise(changes.copy(), variances.copy())
    is_dim = dim.sum() >= _MIN_NOISE_SAMPLES
    return overall, _noise(changes[dim], variances[dim]) if is_dim else overall


@kernel
def _noise(changes: np.ndarray, variances: np.ndarray) -> float:
    """The variance that the sensor adds to a thumbnail.

    Change between samples overstates it when the camera moves, and the flattest patches overstate
    it when all is textured, so the smaller is taken. If the change is more than a sensor could
    add, all is moving and nothing is put down to noise.
    """
    if len(changes) < _MIN_NOISE_SAMPLES or np.median(changes) > _MAX_NOISE:
        return 0.0
    rank = len(variances) // _FLATTEST_ONE_IN
    return float(min(np.median(changes), _FLAT_TO_NOISE * np.partition(variances, rank)[rank]))


@kernel
def _sample_variation(
    half: np.ndarray, half_before: np.ndarray, lighting: np.ndarray
) -> np.ndarray:
    """Rows of the change, the variance and the lighting of thumbnails from all over the picture."""
    height, width = half.shape
    stride = max(_MIN_NOISE_STRIDE, int(np.sqrt(height * width / _NOISE_SAMPLES)))
    found = np.empty((3, (height // stride + 1) * (width // stride + 1)))
    now, before = np.empty((1, _THUMBNAIL), np.uint8), np.empty((1, _THUMBNAIL), np.uint8)
    count = 0
    for top in range(0, height - HALF_PATCH + 1, stride):
        for left in range(0, width - HALF_PATCH + 1, stride):
            _cut_thumbnail(half, top, left, now)
            _cut_thumbnail(half_before, top, left, before)
            variance_before, variance, covariance, _ = _compare(before, 0, now)
            if variance > _CLIPPED_VARIANCE:
                found[0, count] = (variance + variance_before) / 2 - covariance
                found[1, count] = variance
                y = (top + HALF_PATCH // 2) * len(lighting) // height
                x = (left + HALF_PATCH // 2) * lighting.shape[1] // width
                found[2, count] = lighting[y, x]
                count += 1
    return found[:, :count]


@lean_kernel
def _is_same(
    thumbnails: np.ndarray, patch: int, thumbnail: np.ndarray, change: float, noise: float
) -> bool:
    then, now, covariance, shift = _compare(thumbnails, patch, thumbnail)
    tolerance = _CODEC_NOISE + _NOISE_TOLERANCE * noise
    spread = np.sqrt(then * now)
    return (
        spread - covariance < change * spread + tolerance
        and abs(shift) < _MAX_LIGHT_SHIFT
        and max(then, now) < _MAX_CONTRAST_RATIO * min(then, now) + tolerance
    )


@lean_kernel
def _update_codebooks(
    codebooks: Codebooks,
    sample: int,
    level: int,
    half: np.ndarray,
    contrast: np.ndarray,
    lighting: np.ndarray,
    min_contrast: float,
    change: float,
    noises: tuple[float, float],
    admit_new: bool,
    thumbnail: np.ndarray,
    corners: np.ndarray,
) -> None:
    levels, counts, newest, open_run, older, thumbnails, places, runs = codebooks
    first_new, (lit_noise, dim_noise) = counts[PATCHES], noises
    for row in range(contrast.shape[0]):
        for column in range(row & 1, contrast.shape[1], 2):
            threshold = min_contrast * lighting[row, column]
            if contrast[row, column] < threshold / _HYSTERESIS:
                continue
            noise = dim_noise if lighting[row, column] < _DIM else lit_noise
            cell = cell_of(levels, level, row, column)
            patch, run = newest[cell], open_run[cell]
            _cut_thumbnail(half, row * STEP // 2, column * STEP // 2, thumbnail)
            is_open = run >= 0 and runs[run, LAST] == sample - 1
            if is_open and _is_same(thumbnails, patch, thumbnail, change, noise):
                runs[run, LAST] = sample
                continue
            if (
                contrast[row, column] < threshold
                or _compare(thumbnail, 0, thumbnail)[0] < _MIN_SIGNAL_TO_NOISE * noise
            ):
                continue
            # The codebook is a linked list, and the patch that is found moves to its front.
            newer, looked = -1, 0
            while patch >= 0 and not _is_same(thumbnails, patch, thumbnail, change, noise):
                looked += 1
                newer, patch = patch, older[patch] if looked < _CODEBOOK_SIZE else -1
            if patch < 0:
                if not admit_new:
                    continue
                patch = counts[PATCHES]
                counts[PATCHES] += 1
                for at in range(_THUMBNAIL if len(thumbnails) else 0):
                    thumbnails[patch, at] = thumbnail[0, at]
                places[patch], older[patch] = place_of(level, row, column), newest[cell]
                corners[patch - first_new, 0] = column * STEP
                corners[patch - first_new, 1] = row * STEP
            elif newer >= 0:
                older[newer], older[patch] = older[patch], newest[cell]
            run = counts[RUNS]
            newest[cell], open_run[cell] = patch, run
            runs[run, PATCH_ID], runs[run, FIRST], runs[run, LAST] = patch, sample, sample
            counts[RUNS] += 1
