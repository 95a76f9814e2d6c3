"""Describes 16x16 patches by a small learned network.

`learning/` makes the weights. They are part of the index format.
"""

from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from llvmlite import ir
from numba import types

from indexing.engine import vectors
from indexing.engine.codes import CODE_STEPS, DIMENSIONS, EVEN, PROBE_STEPS, WORDS, pack
from indexing.engine.grid import PATCH, Level
from indexing.engine.kernels import inlined, intrinsic, kernel, lean_kernel
from indexing.engine.layers import TILE_ROWS, Layer, apply_layer, make_layer
from indexing.engine.traits import PLANES, TONE_PIXELS, measure_traits
from indexing.engine.trees import KEY, KEY_LENGTH
from indexing.engine.vectors import INT32, copy_square, nearest

WEIGHTS_FILE = Path(__file__).with_name("descriptor.npz")
NOISE_FLOOR = 2.0  # grey levels; keeps a flat patch's noise from being stretched into a pattern
FILTERS, HIDDEN, TRUNK, GATES = 176, 208, 160, 46  # the widths of the layers
ODD = DIMENSIONS - EVEN
_BATCH = 2 * TILE_ROWS  # patches at a time, so that every layer stays in the processor's cache
_EPSILON = 1e-12  # keeps a descriptor of zeros from dividing by zero
_INT8_MAX, _UINT8_MAX = 127, 255


class Descriptions(NamedTuple):
    """A patch is stored as its code, and sought as its probe."""

    codes: np.ndarray  # int16 (n, WORDS)
    probes: np.ndarray  # int8 (n, DIMENSIONS)
    keys: np.ndarray  # int8 (n, KEY): by which it goes down a tree
    traits: np.ndarray  # int32 (n,)


class Network(NamedTuple):
    filters: Layer
    hidden: Layer
    trunk: Layer
    heads: Layer
    odd: np.ndarray  # float32 (GATES, ODD)
    odd_weight: float  # of an odd component of a probe, beside an even one
    # The log likelihood ratio of two patches is `gain` times the product of code and probe, less
    # the commonness of each, less `chance`.
    gain: float
    chance: float


@cache
def network() -> Network:
    with np.load(WEIGHTS_FILE) as stored:
        filters = stored["filters.weight"].astype(float)
        layers = [
            make_layer(filters - filters.mean(axis=1, keepdims=True)),  # so pixels need no centring
            *(make_layer(stored[f"{n}.weight"], stored[f"{n}.bias"]) for n in Network._fields[1:4]),
            stored["odd.weight"].T.copy(),
        ]
        even, odd = (np.exp(stored["log_gains"]) / (EVEN, ODD)).tolist()
        gain, chance = even / (CODE_STEPS * PROBE_STEPS), stored["chance"].item()
    return Network._make([*layers, odd / even, gain, chance])


@kernel
def describe(level: Level, corners: np.ndarray, network: Network) -> Descriptions:
    """Describe the patches whose top left corners are `corners`, int32 (n, 2) as x, y.

    This is the forward pass of `learning/network.py`. The heads are even, key, commonness, gates.
    """
    count = len(corners)
    found = Descriptions(
        np.empty((count, WORDS), np.int16),
        np.empty((count, DIMENSIONS), np.int8),
        np.empty((count, KEY), np.int8),
        np.empty(count, np.int32),
    )
    inputs, units = np.zeros((_BATCH, PATCH * PATCH), np.uint8), np.zeros(_BATCH, np.float32)
    edges, sums = np.empty((2, _BATCH, HIDDEN), np.float32)
    scratch = np.empty(DIMENSIONS, np.float32), np.empty((PLANES, TONE_PIXELS), np.uint8)
    _describe(
        level, corners, network, inputs, units, edges, sums, sums.view(np.int32), *scratch, found
    )
    return found


@lean_kernel
def _describe(
    level: Level,
    corners: np.ndarray,
    network: Network,
    inputs: np.ndarray,
    units: np.ndarray,
    edges: np.ndarray,
    sums: np.ndarray,
    sum_bits: np.ndarray,
    descriptor: np.ndarray,
    colours: np.ndarray,
    found: Descriptions,
) -> None:
    """Widths are constants here, so that each loop is a few vector instructions."""
    for start in range(0, len(corners), _BATCH):
        size = min(len(corners) - start, _BATCH)
        for row in range(size):
            units[row] = _cut(level.luma, corners[start + row], inputs[row])
        apply_layer(network.filters, inputs, units, size, edges)
        for row in range(size):
            units[row] = _softsign(edges[row], inputs[row])
        apply_layer(network.hidden, inputs, units, size, sums)
        for row in range(size):
            units[row] = _relu(sums[row], sum_bits[row], HIDDEN, inputs[row])
        apply_layer(network.trunk, inputs, units, size, sums)
        for row in range(size):
            units[row] = _relu(sums[row], sum_bits[row], TRUNK, inputs[row])
        apply_layer(network.heads, inputs, units, size, sums)
        for row in range(size):
            heads, patch = sums[row], start + row
            key, probe, odd = found.keys[patch], found.probes[patch], descriptor[EVEN:]
            _normalise(heads[EVEN:], KEY, KEY_LENGTH / np.sqrt(KEY), descriptor, key)
            _normalise(heads, EVEN, PROBE_STEPS, descriptor, probe)
            _gate(edges[row], heads[EVEN + KEY + 1 :], network.odd, odd)
            _normalise(odd, ODD, PROBE_STEPS * network.odd_weight, odd, probe[EVEN:])
            pack(descriptor, found.codes[patch])
            found.traits[patch] = measure_traits(
                level.half, corners[patch], heads[EVEN + KEY], colours
            )


@inlined
def _cut(luma: np.ndarray, corner: np.ndarray, pixels: np.ndarray) -> float:
    """Returns the unit in which the pixels have a spread of about 1."""
    copy_square(luma, corner[1], corner[0], PATCH, pixels)
    total = squares = np.int32(0)
    for at in range(PATCH * PATCH):
        total = np.int32(total + pixels[at])
        squares = np.int32(squares + np.int32(pixels[at]) * np.int32(pixels[at]))
    mean = total / (PATCH * PATCH)
    return 1 / (np.sqrt(max(squares / (PATCH * PATCH) - mean * mean, 0)) + NOISE_FLOOR)


@inlined
def _softsign(edges: np.ndarray, magnitudes: np.ndarray) -> float:
    for at in range(FILTERS):
        edge = edges[at] / (np.float32(1) + abs(edges[at]))
        edges[at], magnitudes[at] = edge, nearest(abs(edge) * np.float32(_UINT8_MAX))
    return 1 / _UINT8_MAX


@inlined
def _relu(sums: np.ndarray, bits: np.ndarray, width: int, activations: np.ndarray) -> float:
    """The largest becomes 255. It is found by its bits, since only integers' maxima vectorise."""
    largest = np.float32(_EPSILON).view(np.int32)
    for at in range(width):
        largest = max(largest, bits[at])
    steps = np.float32(_UINT8_MAX) / np.int32(largest).view(np.float32)
    for at in range(width):
        activations[at] = nearest((sums[at] if sums[at] > 0 else np.float32(0)) * steps)
    return 1 / float(steps)


@intrinsic
def _gate(_: Any, edges: Any, gates: Any, weights: Any, out: Any) -> tuple[Any, Callable]:
    """The first edges, each times one more than its gate, through the odd layer."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        edges, gates, weights, out = (
            vectors.start(context, builder, signature, args, n) for n in range(4)
        )
        inputs, row = (ir.VectorType(ir.FloatType(), lanes) for lanes in (GATES, ODD))
        gains = builder.fadd(vectors.load(builder, gates, 0, inputs), inputs(1))
        gated, total = builder.fmul(vectors.load(builder, edges, 0, inputs), gains), row(0)
        for at in range(GATES):
            own = vectors.load(builder, weights, 4 * ODD * at, row)
            term = builder.fmul(vectors.pick(builder, gated, [at] * ODD), own)
            total = builder.fadd(total, term, flags=["reassoc"])
        vectors.store(builder, total, out, 0)
        return context.get_dummy_value()

    return types.none(edges, gates, weights, out), generate


@intrinsic
def _normalise(
    _: Any, vector: Any, width: Any, steps: Any, out: Any, rounded: Any
) -> tuple[Any, Callable] | None:
    """The first `width`, a constant, to a root mean square of 1: as it is, and in int8 `steps`."""

    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        floats, whole = (ir.VectorType(t, width.literal_value) for t in (ir.FloatType(), INT32))
        source, target, bytes_out = (
            vectors.start(context, builder, signature, args, n) for n in (0, 3, 4)
        )
        values = vectors.load(builder, source, 0, floats)
        squares = vectors.total(builder, builder.fmul(values, values))
        mean = builder.fadd(
            builder.fdiv(squares, squares.type(floats.count)), squares.type(_EPSILON)
        )
        spread = vectors.elementwise(builder, "sqrt", mean)
        values = builder.fdiv(values, vectors.repeat(builder, spread, floats.count))
        vectors.store(builder, values, target, 0)
        values = builder.fmul(values, vectors.repeat(builder, args[2], floats.count))
        integers = builder.fptosi(vectors.elementwise(builder, "rint", values), whole)
        integers = vectors.clip(builder, integers, -_INT8_MAX, _INT8_MAX)
        vectors.store(builder, vectors.narrow(builder, integers, 8), bytes_out, 0)
        return context.get_dummy_value()

    is_constant = isinstance(width, types.IntegerLiteral)
    return (
        (types.none(vector, width, types.float32, out, rounded), generate) if is_constant else None
    )
