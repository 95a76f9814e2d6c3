"""Describes 16x16 patches by a small learned network.

`learning/` makes the weights. They are part of the index format.
"""

from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from indexing.engine.codes import CODE_STEPS, DIMENSIONS, EVEN, PROBE_STEPS, WORDS, pack
from indexing.engine.grid import PATCH, Level
from indexing.engine.kernels import kernel, lean_kernel
from indexing.engine.layers import ACTIVATION_STEPS, TILE_ROWS, Layer, apply_layer, make_layer
from indexing.engine.traits import PLANES, TONE_PIXELS, measure_traits
from indexing.engine.trees import KEY, KEY_LENGTH

WEIGHTS_FILE = Path(__file__).with_name("descriptor.npz")
NOISE_FLOOR = 2.0  # grey levels; keeps a flat patch's noise from being stretched into a pattern
_BATCH = 8 * TILE_ROWS  # patches at a time, so that every layer stays in the processor's cache
_EPSILON = 1e-12  # keeps a descriptor of zeros from dividing by zero
_INT8_MAX, _INT16_MAX = 127, 32767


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
    odd: Layer
    odd_weight: float  # of an odd component of a probe, beside an even one
    # The log likelihood ratio of two patches is `gain` times the product of code and probe, less
    # the commonness of each, less `chance`.
    gain: float
    chance: float


@cache
def network() -> Network:
    with np.load(WEIGHTS_FILE) as stored:
        layers = {
            name: make_layer(stored[f"{name}.weight"], stored.get(f"{name}.bias"))
            for name in Network._fields
            if f"{name}.weight" in stored
        }
        even, odd = (np.exp(stored["log_gains"]) / (EVEN, DIMENSIONS - EVEN)).tolist()
        gain, chance = even / (CODE_STEPS * PROBE_STEPS), stored["chance"].item()
    return Network(**layers, odd_weight=odd / even, gain=gain, chance=chance)


@kernel
def describe(level: Level, corners: np.ndarray, network: Network) -> Descriptions:
    """Describe the patches whose top left corners are `corners`, int32 (n, 2) as x, y.

    This is the forward pass of `learning/network.py`. The heads are even, key, commonness, gates.
    """
    count, gates = len(corners), 2 * network.odd.weights.shape[1]
    found = Descriptions(
        np.empty((count, WORDS), np.int16),
        np.empty((count, DIMENSIONS), np.int8),
        np.empty((count, KEY), np.int8),
        np.empty(count, np.int32),
    )
    widest = max(PATCH * PATCH, len(network.filters.bias), len(network.hidden.bias))
    inputs = np.zeros((_BATCH, widest), np.int16)
    edges, sums, odd = np.empty((3, _BATCH, widest), np.float32)
    descriptor, colours = (
        np.empty(DIMENSIONS, np.float32),
        np.empty((PLANES, TONE_PIXELS), np.float32),
    )
    for start in range(0, count, _BATCH):
        size = min(count - start, _BATCH)
        _cut_and_normalise(level.luma, corners[start : start + size], inputs)
        apply_layer(network.filters, inputs, size, edges)
        _softsign(edges, size, len(network.filters.bias), inputs)
        apply_layer(network.hidden, inputs, size, sums)
        _relu(sums, size, len(network.hidden.bias), inputs)
        apply_layer(network.trunk, inputs, size, sums)
        _relu(sums, size, len(network.trunk.bias), inputs)
        apply_layer(network.heads, inputs, size, sums)
        for row in range(size):
            _gate(edges[row, :gates], sums[row, EVEN + KEY + 1 :], inputs[row])
        apply_layer(network.odd, inputs, size, odd)
        for row in range(size):
            heads, patch = sums[row], start + row
            _normalise(heads[EVEN : EVEN + KEY], descriptor)
            _round(descriptor[:KEY], KEY_LENGTH / np.sqrt(KEY), found.keys[patch])
            _normalise(heads[:EVEN], descriptor)
            _normalise(odd[row, : DIMENSIONS - EVEN], descriptor[EVEN:])
            pack(descriptor, found.codes[patch])
            _round(descriptor[:EVEN], PROBE_STEPS, found.probes[patch])
            _round(descriptor[EVEN:], PROBE_STEPS * network.odd_weight, found.probes[patch, EVEN:])
            found.traits[patch] = measure_traits(
                level.half, corners[patch], heads[EVEN + KEY], colours
            )
    return found


@lean_kernel
def _activation(value: np.float32, least: np.float32) -> np.int32:
    steps = value * np.float32(ACTIVATION_STEPS)
    steps = steps if steps > least else np.float32(least)
    return np.int32(np.rint(steps if steps < _INT16_MAX else np.float32(_INT16_MAX)))


@lean_kernel
def _cut_and_normalise(luma: np.ndarray, corners: np.ndarray, out: np.ndarray) -> None:
    for index in range(len(corners)):
        pixels, left, top = out[index], np.uint64(corners[index, 0]), corners[index, 1]
        for y in range(PATCH):
            line = luma[top + y]
            for x in range(PATCH):
                pixels[y * PATCH + x] = line[left + np.uint64(x)]
        total = squares = np.int32(0)
        for at in range(PATCH * PATCH):
            total = np.int32(total + pixels[at])
            squares = np.int32(squares + np.int32(pixels[at]) * np.int32(pixels[at]))
        mean = total / (PATCH * PATCH)
        spread = np.sqrt(max(squares / (PATCH * PATCH) - mean * mean, 0))
        scale = np.float32(ACTIVATION_STEPS / (spread + NOISE_FLOOR))
        for at in range(PATCH * PATCH):
            pixels[at] = np.int32(np.rint((np.float32(pixels[at]) - np.float32(mean)) * scale))


@lean_kernel
def _softsign(edges: np.ndarray, rows: int, width: int, magnitudes: np.ndarray) -> None:
    for row in range(rows):
        values, out = edges[row], magnitudes[row]
        for at in range(width):
            values[at] /= np.float32(1) + abs(values[at])
            out[at] = _activation(abs(values[at]), np.float32(0))


@lean_kernel
def _relu(sums: np.ndarray, rows: int, width: int, activations: np.ndarray) -> None:
    for row in range(rows):
        values, out = sums[row], activations[row]
        for at in range(width):
            out[at] = _activation(values[at], np.float32(0))


@lean_kernel
def _gate(edges: np.ndarray, gates: np.ndarray, out: np.ndarray) -> None:
    for at in range(len(edges)):
        out[at] = _activation(edges[at] * (np.float32(1) + gates[at]), np.float32(-_INT16_MAX))


@lean_kernel
def _normalise(vector: np.ndarray, out: np.ndarray) -> None:
    """To a root mean square of 1."""
    squares = np.float32(_EPSILON)
    for at in range(len(vector)):
        squares += vector[at] * vector[at]
    scale = np.float32(np.sqrt(len(vector) / squares))
    for at in range(len(vector)):
        out[at] = vector[at] * scale


@lean_kernel
def _round(vector: np.ndarray, steps: float, out: np.ndarray) -> None:
    for at in range(len(vector)):
        value = np.int32(np.rint(vector[at] * np.float32(steps)))
        out[at] = min(max(value, np.int32(-_INT8_MAX)), np.int32(_INT8_MAX))
