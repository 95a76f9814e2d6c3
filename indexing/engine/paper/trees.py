"""Trees of pixel-pair tests. Node 1 is the root, and node k has children 2k and 2k + 1."""

import numpy as np

from indexing.engine.grid import PATCH
from indexing.engine.kernels import kernel, lean_kernel
from indexing.engine.paper.channels import SUPPORT_RADIUS
from indexing.engine.paper.patches import difference

TEST, THRESHOLD = range(2)  # the columns of a node
LEAF = -1  # in place of a node's test
_CANDIDATES = 200  # tests tried at a node
_SPLIT_SAMPLE = 500  # patches on which they are compared
_SMALLEST_SPLIT = 20  # a node with fewer patches is a leaf
_FEW_NEGATIVES = 0.05  # a node with a smaller share of them is not split by class
_BY_CLASS_CHANCE = 0.5
_USELESS = 1e30  # the cost of a test that sends every patch one way
_START, _END = range(2)  # of a node's patches in `order`


def grow_tree(
    responses: np.ndarray, positive: np.ndarray, depth: int, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """Each node's test and threshold, int16 (nodes, 2), and the leaf of each patch."""
    nodes = np.full((2 << depth, 2), LEAF, np.int16)
    leaves = np.ones(len(positive), np.uint16)
    _grow(responses, positive, rng.permutation(len(positive)), nodes, leaves, rng)
    return nodes, leaves


@lean_kernel
def _entropy(positives: int, count: int) -> float:
    """The entropy of the class label, times the number of patches."""
    if positives == 0 or positives == count:
        return 0.0
    share = positives / count
    return -count * (share * np.log(share) + (1 - share) * np.log(1 - share))


@lean_kernel
def _cost(
    responses: np.ndarray, positive: np.ndarray, members: np.ndarray, threshold: int, by_class: bool
) -> float:
    left = left_positives = positives = 0
    for patch in members:
        goes_left = responses[patch] < threshold
        left += goes_left
        left_positives += goes_left & positive[patch]
        positives += positive[patch]
    if left == 0 or left == len(members):
        return _USELESS
    if not by_class:
        return abs(2 * left_positives - positives)
    right = _entropy(positives - left_positives, len(members) - left)
    return _entropy(left_positives, left) + right


@kernel
def _grow(
    responses: np.ndarray,
    positive: np.ndarray,
    order: np.ndarray,
    nodes: np.ndarray,
    leaves: np.ndarray,
    rng: np.random.Generator,
) -> None:
    bounds = np.zeros((len(nodes), 2), np.int64)
    bounds[1, _END] = len(order)
    for node in range(1, len(nodes) // 2):
        members = order[bounds[node, _START] : bounds[node, _END]]
        positives = positive[members].sum()
        if len(members) < _SMALLEST_SPLIT or positives == 0:
            continue
        # Gall and Lempitsky toss a coin between class and offsets. With no offsets to gather, the
        # other choice is to halve the positives.
        by_class = (
            positives < (1 - _FEW_NEGATIVES) * len(members) and rng.random() < _BY_CLASS_CHANCE
        )
        least = _USELESS
        for _ in range(_CANDIDATES):
            test = int(rng.random() * len(responses))
            threshold = responses[test, members[int(rng.random() * len(members))]]
            cost = _cost(responses[test], positive, members[:_SPLIT_SAMPLE], threshold, by_class)
            if cost < least:
                least, nodes[node, TEST], nodes[node, THRESHOLD] = cost, test, threshold
        if nodes[node, TEST] == LEAF:
            continue
        before, at = members.copy(), bounds[node, _START]
        for child in (2 * node, 2 * node + 1):
            bounds[child, _START] = at
            for patch in before:
                if (responses[nodes[node, TEST], patch] >= nodes[node, THRESHOLD]) == child & 1:
                    order[at], leaves[patch] = patch, child
                    at += 1
            bounds[child, _END] = at


@kernel
def leaf_histograms(planes: np.ndarray, tests: np.ndarray, nodes: np.ndarray) -> np.ndarray:
    """How many windows reach each leaf, sliding by one pixel inside a margin of SUPPORT_RADIUS."""
    counts = np.zeros(nodes.shape[:2], np.int32)
    for tree in range(len(nodes)):
        for y in range(SUPPORT_RADIUS, planes.shape[1] - SUPPORT_RADIUS - PATCH + 1):
            for x in range(SUPPORT_RADIUS, planes.shape[2] - SUPPORT_RADIUS - PATCH + 1):
                node = 1
                while nodes[tree, node, TEST] != LEAF:
                    response = difference(planes, x, y, tests[nodes[tree, node, TEST]])
                    node = 2 * node + (response >= nodes[tree, node, THRESHOLD])
                counts[tree, node] += 1
    return counts
