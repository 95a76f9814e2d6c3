"""Follows each cell through time, so that a patch is described and stored once.

A run is a stretch of samples in which a cell shows one patch. Each cell keeps a codebook of its
recent patches, as in background subtraction: a wall that a passer-by uncovers, or a clock's digit
that comes round again, starts another run of the old patch. Patches are compared by their
thumbnails, which are their 8x8 half-size pixels. An outline has a bit for each of those that is
lighter than their mean, and rules out most of a codebook at little cost.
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
from indexing.engine.kernels import inlined, kernel, lean_kernel
from indexing.engine.run_table import FIRST, LAST, PATCH_ID
from indexing.engine.vectors import above_mean, copy_square, count_ones, moments, prefetch

PATCHES, RUNS = range(2)  # the places in `Codebooks.counts`
_CODEBOOK_SIZE = 24  # patches per cell
_MAX_OUTLINE_DISTANCE = 22  # bits; patches that differ more are not compared
_LOOKAHEAD = 8  # cells: a thumbnail is prefetched so long before it is read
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
    recent: np.ndarray  # per cell: its codebook, from the patch last seen, filled up with -1
    outlines: np.ndarray  # of those
    open_run: np.ndarray  # per cell: its latest run, or -1
    thumbnails: np.ndarray  # per patch
    places: np.ndarray  # per patch
    runs: np.ndarray  # per run: patch, first sample, last sample


def new_codebooks(levels: np.ndarray, capacity: tuple[int, int] | None) -> Codebooks:
    """With `capacity` for so many patches and runs and one sample more, or for one still alone."""
    cells = int(levels[-1, FIRST_CELL])
    patches, runs = capacity or (0, 0)
    remembered = _CODEBOOK_SIZE if capacity else 1
    return Codebooks(
        levels,
        counts=np.zeros(2, np.int64),
        recent=np.full((cells, remembered), -1, np.int32),
        outlines=np.zeros((cells, remembered), np.uint64),
        open_run=np.full(cells, -1, np.int32),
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


@inlined
def _compare(first: np.ndarray, row: int, second: np.ndarray) -> tuple[float, float, float, float]:
    """The variances and covariance of `first[row]` and `second[0]`, and their means' shift."""
    sum_a, sum_b, sum_aa, sum_bb, sum_ab = moments(first, row, second, 0)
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
            copy_square(half, top, left, HALF_PATCH, now)
            copy_square(half_before, top, left, HALF_PATCH, before)
            variance_before, variance, covariance, _ = _compare(before, 0, now)
            if variance > _CLIPPED_VARIANCE:
                found[0, count] = (variance + variance_before) / 2 - covariance
                found[1, count] = variance
                y = (top + HALF_PATCH // 2) * len(lighting) // height
                x = (left + HALF_PATCH // 2) * lighting.shape[1] // width
                found[2, count] = lighting[y, x]
                count += 1
    return found[:, :count]


@inlined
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
    levels, counts, recent, outlines, open_run, thumbnails, places, runs = codebooks
    first_new, (lit_noise, dim_noise) = counts[PATCHES], noises
    for row in range(contrast.shape[0]):
        for column in range(row & 1, contrast.shape[1], 2):
            threshold = min_contrast * lighting[row, column]
            if contrast[row, column] < threshold / _HYSTERESIS:
                continue
            noise = dim_noise if lighting[row, column] < _DIM else lit_noise
            cell = cell_of(levels, level, row, column)
            run, ahead = open_run[cell], min(cell + _LOOKAHEAD, len(open_run) - 1)
            prefetch(thumbnails, recent[ahead, 0])
            prefetch(runs, open_run[ahead])
            copy_square(half, row * STEP // 2, column * STEP // 2, HALF_PATCH, thumbnail)
            is_open = run >= 0 and runs[run, LAST] == sample - 1
            if is_open and _is_same(thumbnails, recent[cell, 0], thumbnail, change, noise):
                runs[run, LAST] = sample
                continue
            if (
                contrast[row, column] < threshold
                or _compare(thumbnail, 0, thumbnail)[0] < _MIN_SIGNAL_TO_NOISE * noise
            ):
                continue
            own, own_outlines, outline = recent[cell], outlines[cell], above_mean(thumbnail)
            for slot in range(len(own)):
                patch = own[slot]
                if patch < 0 or (
                    count_ones(own_outlines[slot] ^ outline) <= _MAX_OUTLINE_DISTANCE
                    and _is_same(thumbnails, patch, thumbnail, change, noise)
                ):
                    break
            else:
                patch = -1
            if patch >= 0:
                outline = own_outlines[slot]
            elif admit_new:
                patch = counts[PATCHES]
                counts[PATCHES] += 1
                if len(thumbnails):
                    copy_square(
                        half, row * STEP // 2, column * STEP // 2, HALF_PATCH, thumbnails[patch]
                    )
                places[patch] = place_of(level, row, column)
                corners[patch - first_new, 0] = column * STEP
                corners[patch - first_new, 1] = row * STEP
            else:
                continue
            for front in range(slot + 1):  # it goes to the front, and the rest move back
                own[front], patch = patch, own[front]
                own_outlines[front], outline = outline, own_outlines[front]
            open_run[cell] = run = counts[RUNS]
            runs[run, PATCH_ID], runs[run, FIRST], runs[run, LAST] = own[0], sample, sample
            counts[RUNS] += 1
