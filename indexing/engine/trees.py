"""A balanced tree over patches: growing it, and finding a query patch's leaf.

Node 1 is the root and node k has children 2k and 2k + 1. Patches are stored in leaf order and
every split is at the median, so a node's patches follow from its number and need no table.

Splits are made on keys. A key is a second, shorter descriptor, which holds only what two views of
a patch most surely share, so that few splits part them. A negative has the same key.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types

from indexing.engine import vectors
from indexing.engine.kernels import intrinsic, kernel, lean_kernel

KEY = 16  # components, of a byte each
KEY_LENGTH = 120  # of a key, and of a node's direction
_SPLIT_SAMPLE = 96  # patches from which a node's direction is found
_SPLIT_ROUNDS = 3  # of 2-means
_TOTAL, _DIFFERENCE = range(2)  # rows of sums: of a sample, and of one side less the other
_EPSILON = 1e-6  # keeps a sample of identical patches from dividing by zero
_PROJECTION_SHIFT = 4  # bits that are dropped, so that even with rounding it lies within 1024 of 0
_HISTOGRAM_BINS = 2048


@intrinsic
def _project(_: Any, keys: Any, key: Any, directions: Any, node: Any) -> tuple[Any, Callable]:
    def generate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        wide = ir.VectorType(ir.IntType(16), KEY)
        rows = (vectors.load_row(context, builder, signature, args, at, KEY) for at in (0, 2))
        product = vectors.total(builder, builder.mul(*(builder.sext(row, wide) for row in rows)))
        return builder.ashr(product, wide.element(_PROJECTION_SHIFT))

    return types.int16(keys, types.intp, directions, types.intp), generate


def grow_tree(
    keys: np.ndarray, leaf_size: int, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The order to store the patches in, and each node's direction and threshold."""
    leaves = 1 << max(0, (len(keys) - 1) // leaf_size).bit_length()
    directions, thresholds = np.zeros((leaves, KEY), np.int8), np.zeros(leaves, np.int16)
    # Splits keep their patches' order, so after one shuffle a node's first few are a fair sample.
    order = rng.permutation(len(keys)).astype(np.uint32)
    _grow(keys[order], order, directions, thresholds)
    return order, directions, thresholds


@lean_kernel
def patches_under(node: int, count: int) -> tuple[int, int]:
    depth = 0
    while node >> (depth + 1):
        depth += 1
    position = node - (1 << depth)
    return position * count >> depth, (position + 1) * count >> depth


@lean_kernel
def _split_direction(sample: np.ndarray, sums: np.ndarray, direction: np.ndarray) -> None:
    """The line between the sample's two means, by a few rounds of 2-means.

    It starts from the first two patches. `sums` is scratch space.
    """
    for at in range(KEY):
        sums[_TOTAL, at] = 0
        direction[at] = sample[0, at] - sample[1, at]
    for row in range(len(sample)):
        for at in range(KEY):
            sums[_TOTAL, at] += sample[row, at]
    for row in range(len(sample)):
        for at in range(KEY):
            sample[row, at] -= sums[_TOTAL, at] / np.float32(len(sample))
    for _ in range(_SPLIT_ROUNDS):
        for at in range(KEY):
            sums[_DIFFERENCE, at] = 0
        for row in range(len(sample)):
            projection = np.float32(0)
            for at in range(KEY):
                projection += sample[row, at] * direction[at]
            side = np.float32(1 if projection > 0 else -1)
            for at in range(KEY):
                sums[_DIFFERENCE, at] += side * sample[row, at]
        squares = np.float32(_EPSILON)
        for at in range(KEY):
            squares += sums[_DIFFERENCE, at] * sums[_DIFFERENCE, at]
        for at in range(KEY):
            direction[at] = sums[_DIFFERENCE, at] * np.float32(KEY_LENGTH / np.sqrt(squares))


@kernel
def _grow(
    keys: np.ndarray, order: np.ndarray, directions: np.ndarray, thresholds: np.ndarray
) -> None:
    sample = np.empty((_SPLIT_SAMPLE, KEY), np.float32)
    sums, direction = np.empty((2, KEY), np.float32), np.empty(KEY, np.float32)
    projections = np.empty(len(keys), np.int16)
    next_keys, next_order = np.empty_like(keys), np.empty_like(order)
    histogram = np.empty(_HISTOGRAM_BINS, np.int32)
    for node in range(1, len(directions)):
        start, end = patches_under(node, len(keys))
        middle = patches_under(2 * node, len(keys))[1]
        sampled = min(end - start, _SPLIT_SAMPLE)
        for row in range(sampled):
            for at in range(KEY):
                sample[row, at] = keys[start + row, at]
        _split_direction(sample[:sampled], sums, direction)
        for at in range(KEY):
            directions[node, at] = np.rint(direction[at])
        for patch in range(start, end):
            projections[patch] = _project(keys, patch, directions, node)
        median, ties_left = _median(projections[start:end], middle - start, histogram)
        thresholds[node] = median
        left, right = start, middle
        for patch in range(start, end):
            tie_goes_left = projections[patch] == median and ties_left > 0
            goes_left = (projections[patch] < median) | tie_goes_left
            target = left if goes_left else right
            ties_left, left, right = (
                ties_left - tie_goes_left,
                left + goes_left,
                right + 1 - goes_left,
            )
            next_order[target] = order[patch]
            for at in range(KEY):
                next_keys[target, at] = keys[patch, at]
        if node & (node + 1) == 0:  # the last node of its depth
            keys, next_keys = next_keys, keys
            for patch in range(len(order)):
                order[patch] = next_order[patch]


@lean_kernel
def _median(values: np.ndarray, below: int, histogram: np.ndarray) -> tuple[int, int]:
    """The value with `below` values before it in order, and how many of those equal it."""
    centre = len(histogram) // 2
    for at in range(len(histogram)):
        histogram[at] = 0
    for value in values:
        histogram[value + centre] += 1
    at = 0
    while histogram[at] <= below:
        below -= histogram[at]
        at += 1
    return at - centre, below


@kernel
def find_leaves(
    directions: np.ndarray, thresholds: np.ndarray, keys: np.ndarray, chosen: np.ndarray
) -> np.ndarray:
    """The leaf, counted from 0, that each of `keys[chosen]` reaches."""
    nodes, width = np.ones(len(chosen), np.uint32), 1
    # All go down one depth together, so that none waits for its own last product.
    while width < len(directions):
        for number, key in enumerate(chosen):
            node = nodes[number]
            nodes[number] = 2 * node + (_project(keys, key, directions, node) > thresholds[node])
        width *= 2
    for number in range(len(nodes)):
        nodes[number] -= width
    return nodes
