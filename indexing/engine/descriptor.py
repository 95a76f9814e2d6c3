"""Describes 16x16 patches: their shape by a small learned network, and their two main colours.

`learning/` makes the weights. They are part of the index format.
"""

from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
import scipy.linalg  # noqa: F401  # loads the BLAS that kernels call, so that it can be limited
from threadpoolctl import threadpool_limits

from indexing.engine.codes import CODE_STEPS, DIMENSIONS, EVEN, LIGHT, PROBE_FINENESS, TONES
from indexing.engine.grid import HALF_PATCH, PATCH, Level
from indexing.engine.kernels import kernel, lean_kernel

WEIGHTS_FILE = Path(__file__).with_name("descriptor.npz")
NOISE_FLOOR = 2.0  # grey levels; keeps a flat patch's noise from being stretched into a pattern
COMMONNESS_STEPS = 16  # per unit of log likelihood
_BATCH = 256  # patches at a time, so that every layer stays in the processor's cache
_EPSILON = 1e-12  # keeps a descriptor of zeros from dividing by zero

# Tones are ratios, so that more light shifts the lightness and leaves the hue.
_PLANES = 3  # Y, Cr and Cb
_TONE_PIXELS = HALF_PATCH**2
_LEAST_WEIGHT = 0.1  # in grey levels from the mean; gives a flat patch its one colour twice
_LUMA_OFFSET = 40  # grey levels added to each, so that noise in the dark makes no large ratios
_MIDDLE_LUMA = 110  # with that offset, has lightness 0
_LIGHTNESS_STEPS = 60  # per unit of log luma
_CHROMA_STEPS = 150  # per unit of chroma over luma
_NEUTRAL_CHROMA = 128
_INT8_MAX = 127
_CENTRE_SIGMA = 2  # half-size pixels

_gaussian = np.exp(-0.5 * ((np.arange(HALF_PATCH) - (HALF_PATCH - 1) / 2) / _CENTRE_SIGMA) ** 2)
_CENTRE_WEIGHTS = (np.outer(_gaussian, _gaussian) / _gaussian.sum() ** 2).astype(np.float32).ravel()


class Descriptions(NamedTuple):
    descriptors: np.ndarray  # float32 (n, DIMENSIONS), in quantisation steps
    commonness: np.ndarray  # float32 (n,): a bias, high for what matches by chance, such as an edge
    tones: np.ndarray  # int8 (n, TONES)


class Gains(NamedTuple):
    """Turn the products of a code and a probe into a log likelihood ratio."""

    even: float
    odd: float


class _Network(NamedTuple):
    """The stored weights, by name, with matrices laid out as (inputs, outputs)."""

    filters_weight: np.ndarray
    hidden_weight: np.ndarray
    hidden_bias: np.ndarray
    trunk_weight: np.ndarray
    trunk_bias: np.ndarray
    heads_weight: np.ndarray
    heads_bias: np.ndarray
    odd_weight: np.ndarray
    log_gains: np.ndarray
    polarity_cost: np.ndarray


@cache
def _network() -> _Network:
    # Callers bring their own threads, and BLAS's would spin against them.
    threadpool_limits(1, "blas")
    with np.load(WEIGHTS_FILE) as stored:
        weights = {name.replace(".", "_"): stored[name].T.copy() for name in stored}
    return _Network(*(weights[name] for name in _Network._fields))


def gains() -> Gains:
    even, odd = np.exp(_network().log_gains) / (PROBE_FINENESS * CODE_STEPS**2)
    return Gains(float(even / EVEN), float(odd / (DIMENSIONS - EVEN)))


def polarity_cost() -> float:
    """What the odd components add to the log likelihood ratio of unrelated patches.

    Training estimates it from a single batch, so one decimal place is kept.
    """
    return round(_network().polarity_cost.item(), 1)


def describe(level: Level, corners: np.ndarray) -> Descriptions:
    """Describe the patches whose top left corners are `corners`, int32 (n, 2) as x, y."""
    return Descriptions(*_describe(level.luma, level.half, corners, _network()))


@kernel
def _describe(
    luma: np.ndarray, half: np.ndarray, corners: np.ndarray, network: _Network
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The forward pass of `learning/network.py`. The heads are: even, gates, commonness."""
    count, gates = len(corners), len(network.odd_weight)
    descriptors = np.empty((count, DIMENSIONS), np.float32)
    commonness, tones = np.empty(count, np.float32), np.empty((count, TONES), np.int8)
    _measure_tones(half, corners, tones, np.empty((_PLANES, _TONE_PIXELS), np.float32))
    for start in range(0, count, _BATCH):
        size = min(count - start, _BATCH)
        pixels = np.empty((size, PATCH * PATCH), np.float32)
        _cut_and_normalise(luma, corners[start : start + size], pixels)
        edges = np.dot(pixels, network.filters_weight)
        magnitudes = np.empty_like(edges)
        _softsign(edges.ravel(), magnitudes.ravel())
        hidden = np.dot(magnitudes, network.hidden_weight)
        _bias_and_relu(hidden, network.hidden_bias)
        trunk = np.dot(hidden, network.trunk_weight)
        _bias_and_relu(trunk, network.trunk_bias)
        heads, gated = np.dot(trunk, network.heads_weight), np.empty((size, gates), np.float32)
        for row in range(size):
            for at in range(heads.shape[1]):
                heads[row, at] += network.heads_bias[at]
            for at in range(gates):
                gated[row, at] = edges[row, at] * (np.float32(1) + heads[row, EVEN + at])
            commonness[start + row] = heads[row, -1]
        _normalise_descriptors(
            heads, np.dot(gated, network.odd_weight), descriptors[start : start + size]
        )
    return descriptors, commonness, tones


@lean_kernel
def _cut_and_normalise(luma: np.ndarray, corners: np.ndarray, out: np.ndarray) -> None:
    for index in range(len(corners)):
        pixels, left, top = out[index], np.uint64(corners[index, 0]), corners[index, 1]
        for y in range(PATCH):
            line = luma[top + y]
            for x in range(PATCH):
                pixels[y * PATCH + x] = line[left + np.uint64(x)]
        total = squares = np.float32(0)
        for at in range(PATCH * PATCH):
            total += pixels[at]
            squares += pixels[at] * pixels[at]
        mean = total / np.float32(PATCH * PATCH)
        variance = max(squares / np.float32(PATCH * PATCH) - mean * mean, np.float32(0))
        scale = np.float32(1 / (np.sqrt(variance) + NOISE_FLOOR))
        for at in range(PATCH * PATCH):
            pixels[at] = (pixels[at] - mean) * scale


@lean_kernel
def _softsign(edges: np.ndarray, magnitudes: np.ndarray) -> None:
    for at in range(len(edges)):
        value = edges[at] / (np.float32(1) + abs(edges[at]))
        edges[at], magnitudes[at] = value, abs(value)


@lean_kernel
def _bias_and_relu(layer: np.ndarray, bias: np.ndarray) -> None:
    for row in range(len(layer)):
        values = layer[row]
        for at in range(len(bias)):
            value = values[at] + bias[at]
            values[at] = value if value > 0 else np.float32(0)


@lean_kernel
def _normalise_descriptors(heads: np.ndarray, odd: np.ndarray, descriptors: np.ndarray) -> None:
    for row in range(len(descriptors)):
        _normalise(heads[row, :EVEN], descriptors[row, :EVEN])
        _normalise(odd[row], descriptors[row, EVEN:])


@lean_kernel
def _normalise(vector: np.ndarray, out: np.ndarray) -> None:
    """To a root mean square of CODE_STEPS."""
    squares = np.float32(_EPSILON)
    for at in range(len(out)):
        squares += vector[at] * vector[at]
    scale = np.float32(CODE_STEPS * np.sqrt(len(out) / squares))
    for at in range(len(out)):
        out[at] = vector[at] * scale


@lean_kernel
def _measure_tones(
    half: np.ndarray, corners: np.ndarray, tones: np.ndarray, pixels: np.ndarray
) -> None:
    """The shape says which pixels are dark and which light. These say what colour each kind is."""
    for index in range(len(corners)):
        left, top = np.uint64(corners[index, 0] >> 1), corners[index, 1] >> 1
        for plane in range(_PLANES):
            for y in range(HALF_PATCH):
                line = half[plane, top + y]
                for x in range(HALF_PATCH):
                    pixels[plane, y * HALF_PATCH + x] = line[left + np.uint64(x)]
        mean = np.float32(0)
        for at in range(_TONE_PIXELS):
            mean += _CENTRE_WEIGHTS[at] * pixels[0, at]
        for is_light in range(2):
            side, tone = np.float32(2 * is_light - 1), LIGHT * is_light
            total = luma = red = blue = np.float32(0)
            for at in range(_TONE_PIXELS):
                beyond = side * (pixels[0, at] - mean)
                weight = _CENTRE_WEIGHTS[at] * (
                    beyond if beyond > _LEAST_WEIGHT else np.float32(_LEAST_WEIGHT)
                )
                total += weight
                luma += weight * pixels[0, at]
                red += weight * pixels[1, at]
                blue += weight * pixels[2, at]
            lit = luma / total + _LUMA_OFFSET
            tones[index, tone] = np.rint(_LIGHTNESS_STEPS * np.log(lit / _MIDDLE_LUMA))
            redness = np.rint(_CHROMA_STEPS * (red / total - _NEUTRAL_CHROMA) / lit)
            tones[index, tone + 1] = min(max(redness, -_INT8_MAX), _INT8_MAX)
            blueness = np.rint(_CHROMA_STEPS * (blue / total - _NEUTRAL_CHROMA) / lit)
            tones[index, tone + 2] = min(max(blueness, -_INT8_MAX), _INT8_MAX)
