"""Describes 16x16 patches: their shape by a small learned network, and their two main colours.

`learning/` makes the weights. They are part of the index format.
"""

from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
import scipy.linalg  # noqa: F401  # loads the BLAS that kernels call, so that it can be limited
from threadpoolctl import threadpool_limits

from indexing.engine.codes import CODE_STEPS, DIMENSIONS, EVEN, PROBE_FINENESS
from indexing.engine.grid import PATCH, Level
from indexing.engine.kernels import kernel, lean_kernel

WEIGHTS_FILE = Path(__file__).with_name("descriptor.npz")
NOISE_FLOOR = 2.0  # grey levels; keeps a flat patch's noise from being stretched into a pattern
COMMONNESS_STEPS = 16  # per unit of log likelihood
_BATCH = 256  # patches at a time, so that every layer stays in the processor's cache

_bell = np.exp(-0.5 * (np.arange(-3.5, 4) / 2) ** 2)
_CENTRE_WEIGHTS = (np.outer(_bell, _bell) / _bell.sum() ** 2).astype(np.float32).ravel()


class Descriptions(NamedTuple):
    shapes: np.ndarray  # float32 (n, DIMENSIONS), in steps of a code
    commonness: np.ndarray  # float32 (n,): high for what matches much by chance, such as an edge
    tones: np.ndarray  # int8 (n, 6): lightness, red and blue of the dark part, then of the light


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


def describe(level: Level, corners: np.ndarray) -> Descriptions:
    """Describe the patches whose top left corners are `corners`, int32 (n, 2) as x, y."""
    return Descriptions(*_describe(level.luma, level.half, corners, _network()))


@kernel
def _describe(
    luma: np.ndarray, half: np.ndarray, corners: np.ndarray, network: _Network
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    count, gates = len(corners), len(network.odd_weight)
    shapes = np.empty((count, DIMENSIONS), np.float32)
    commonness, tones = np.empty(count, np.float32), np.empty((count, 6), np.int8)
    _measure_tones(half, corners, tones, np.empty((3, 64), np.float32))
    for start in range(0, count, _BATCH):
        size = min(count - start, _BATCH)
        pixels = np.empty((size, PATCH * PATCH), np.float32)
        _cut_and_normalise(luma, corners[start : start + size], pixels)
        edges = np.dot(pixels, network.filters_weight)
        strengths = np.empty_like(edges)
        _soften(edges.ravel(), strengths.ravel())
        hidden = np.dot(strengths, network.hidden_weight)
        _rectify(hidden, network.hidden_bias)
        trunk = np.dot(hidden, network.trunk_weight)
        _rectify(trunk, network.trunk_bias)
        heads, gated = np.dot(trunk, network.heads_weight), np.empty((size, gates), np.float32)
        for row in range(size):
            for at in range(heads.shape[1]):
                heads[row, at] += network.heads_bias[at]
            for at in range(gates):
                gated[row, at] = edges[row, at] * (np.float32(1) + heads[row, EVEN + at])
            commonness[start + row] = heads[row, -1]
        _to_steps(heads, np.dot(gated, network.odd_weight), shapes[start : start + size])
    return shapes, commonness, tones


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
def _soften(edges: np.ndarray, strengths: np.ndarray) -> None:
    for at in range(len(edges)):
        softened = edges[at] / (np.float32(1) + abs(edges[at]))
        edges[at], strengths[at] = softened, abs(softened)


@lean_kernel
def _rectify(layer: np.ndarray, bias: np.ndarray) -> None:
    for row in range(len(layer)):
        values = layer[row]
        for at in range(len(bias)):
            value = values[at] + bias[at]
            values[at] = value if value > 0 else np.float32(0)


@lean_kernel
def _to_steps(heads: np.ndarray, odd: np.ndarray, shapes: np.ndarray) -> None:
    for row in range(len(shapes)):
        _scale_into(heads[row, :EVEN], shapes[row, :EVEN])
        _scale_into(odd[row], shapes[row, EVEN:])


@lean_kernel
def _scale_into(numbers: np.ndarray, out: np.ndarray) -> None:
    squares = np.float32(1e-12)
    for at in range(len(out)):
        squares += numbers[at] * numbers[at]
    scale = np.float32(CODE_STEPS * np.sqrt(len(out) / squares))
    for at in range(len(out)):
        out[at] = numbers[at] * scale


@lean_kernel
def _measure_tones(
    half: np.ndarray, corners: np.ndarray, tones: np.ndarray, pixels: np.ndarray
) -> None:
    """The shape says which pixels are dark and which light. These say what colour each kind is."""
    for index in range(len(corners)):
        left, top = np.uint64(corners[index, 0] >> 1), corners[index, 1] >> 1
        for plane in range(3):
            for y in range(8):
                line = half[plane, top + y]
                for x in range(8):
                    pixels[plane, y * 8 + x] = line[left + np.uint64(x)]
        mean = np.float32(0)
        for at in range(64):
            mean += _CENTRE_WEIGHTS[at] * pixels[0, at]
        for tone in range(2):
            side = np.float32(2 * tone - 1)
            total = luma = red = blue = np.float32(0)
            for at in range(64):
                beyond = side * (pixels[0, at] - mean)
                weight = _CENTRE_WEIGHTS[at] * (beyond if beyond > 0.1 else np.float32(0.1))
                total += weight
                luma += weight * pixels[0, at]
                red += weight * pixels[1, at]
                blue += weight * pixels[2, at]
            # Ratios, so that more light shifts the lightness and leaves the hue.
            lit = luma / total + 40
            tones[index, 3 * tone] = np.rint(60 * np.log(lit / 110))
            tones[index, 3 * tone + 1] = min(
                max(np.rint(150 * (red / total - 128) / lit), -127), 127
            )
            tones[index, 3 * tone + 2] = min(
                max(np.rint(150 * (blue / total - 128) / lit), -127), 127
            )
