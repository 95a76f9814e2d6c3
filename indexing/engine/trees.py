"""A balanced tree over patch codes: growing it, and finding a probe's leaf.

Node 1 is the root and node k has children 2k and 2k + 1. Patches are stored in leaf order and
every split is at the median, so a node's patches follow from its number and need no table. Splits
use the even components alone, so a pattern and its negative share a leaf.
"""

import numpy as np

from indexing.engine.codes import (
    CODE_STEPS,
    DIMENSIONS,
    EVEN,
    PROBE_FINENESS,
    WORDS,
    pack,
    products,
    unpack,
)
from indexing.engine.kernels import kernel, lean_kernel

_SPLIT_SAMPLE = 96  # patches from which a node's direction is found
_SPLIT_ROUNDS = 3  # of 2-means
_TOTAL, _DIFFERENCE = range(2)  # rows of sums: of a sample, and of one side less the other
_EPSILON = 1e-6  # keeps a sample of identical patches from dividing by zero
# Centred on 0. The even part of a code has a length near CODE_STEPS * sqrt(EVEN), so the product
# of two is near 350 at most, and rounding cannot take it to 1024.
_HISTOGRAM_BINS = 2048


def grow_tree(
    codes: np.ndarray, leaf_size: int, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The order to store `codes` in, and each node's direction (a code) and threshold."""
    leaves = 1 << max(0, (len(codes) - 1) // leaf_size).bit_length()
    directions, thresholds = np.zeros((leaves, WORDS), np.int16), np.zeros(leaves, np.int16)
    # Splits keep their patches' order, so after one shuffle a node's first few are a fair sample.
    order = rng.permutation(len(codes)).astype(np.uint32)
    _grow(codes[order], order, directions, thresholds)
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
    for at in range(DIMENSIONS):
        sums[_TOTAL, at] = 0
        direction[at] = sample[0, at] - sample[1, at] if at < EVEN else 0
    for row in range(len(sample)):
        for at in range(EVEN):
            sums[_TOTAL, at] += sample[row, at]
    for row in range(len(sample)):
        for at in range(EVEN):
            sample[row, at] -= sums[_TOTAL, at] / np.float32(len(sample))
    for _ in range(_SPLIT_ROUNDS):
        for at in range(EVEN):
            sums[_DIFFERENCE, at] = 0
        for row in range(len(sample)):
            projection = np.float32(0)
            for at in range(EVEN):
                projection += sample[row, at] * direction[at]
            side = np.float32(1 if projection > 0 else -1)
            for at in range(EVEN):
                sums[_DIFFERENCE, at] += side * sample[row, at]
        squares = np.float32(_EPSILON)
        for at in range(EVEN):
            squares += sums[_DIFFERENCE, at] * sums[_DIFFERENCE, at]
        for at in range(EVEN):
            direction[at] = sums[_DIFFERENCE, at] * np.float32(CODE_STEPS * np.sqrt(EVEN / squares))


@kernel
def _grow(
    codes: np.ndarray, order: np.ndarray, directions: np.ndarray, thresholds: np.ndarray
) -> None:
    sample = np.empty((_SPLIT_SAMPLE, DIMENSIONS), np.float32)
    sums, direction = np.empty((2, DIMENSIONS), np.float32), np.empty(DIMENSIONS, np.float32)
    probe, projections = np.empty((1, DIMENSIONS), np.int16), np.empty(len(codes), np.int16)
    next_codes, next_order = np.empty_like(codes), np.empty_like(order)
    histogram = np.empty(_HISTOGRAM_BINS, np.int32)
    for node in range(1, len(directions)):
        start, end = patches_under(node, len(codes))
        middle = patches_under(2 * node, len(codes))[1]
        sampled = min(end - start, _SPLIT_SAMPLE)
        for row in range(sampled):
            unpack(codes[start + row], sample[row])
        _split_direction(sample[:sampled], sums, direction)
        pack(direction, directions[node])
        unpack(directions[node], probe[0])
        for patch in range(start, end):
            projections[patch] = products(codes, patch, probe, 0)[0]
        median, ties_left = _median(projections[start:end], middle - start, histogram)
        thresholds[node] = median * PROBE_FINENESS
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
            for word in range(WORDS):
                next_codes[target, word] = codes[patch, word]
        if node & (node + 1) == 0:  # the last node of its depth
            codes, next_codes = next_codes, codes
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
    directions: np.ndarray, thresholds: np.ndarray, probes: np.ndarray, chosen: np.ndarray
) -> np.ndarray:
    """The leaf, counted from 0, that each of `probes[chosen]` reaches."""
    nodes, width = np.ones(len(chosen), np.uint32), 1
    # All go down one depth together, so that none waits for its own last product.
    while width < len(directions):
        for number, probe in enumerate(chosen):
            node = nodes[number]
            nodes[number] = 2 * node + (
                products(directions, node, probes, probe)[0] > thresholds[node]
            )
        width *= 2
    for number in range(len(nodes)):
        nodes[number] -= width
    return nodes
