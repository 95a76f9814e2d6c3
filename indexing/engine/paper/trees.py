"""Trees of pixel-pair tests. Node 1 is the root, and node k has children 2k and 2k + 1."""

import numpy as np

from indexing.engine.grid import PATCH
from indexing.engine.kernels import kernel, lean_kernel
from indexing.engine.paper.channels import REACH
from indexing.engine.paper.patches import difference

LEAF = -1  # in place of a node's test
_CANDIDATES = 200  # tests tried at a node
_JUDGED = 500  # patches that judge them
_SMALLEST_SPLIT = 20
_FEW_NEGATIVES = 0.05


def grow_tree(
    answers: np.ndarray, positive: np.ndarray, depth: int, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """Each node's test and threshold, int16 (nodes, 2), and the leaf of each patch."""
    nodes = np.full((2 << depth, 2), LEAF, np.int16)
    leaves = np.ones(len(positive), np.uint16)
    _grow(answers, positive, rng.permutation(len(positive)), nodes, leaves, rng)
    return nodes, leaves


@lean_kernel
def _uncertainty(positives: int, count: int) -> float:
    """The entropy of the class label, times the number of patches."""
    if positives == 0 or positives == count:
        return 0.0
    share = positives / count
    return -count * (share * np.log(share) + (1 - share) * np.log(1 - share))


@lean_kernel
def _cost(
    answers: np.ndarray, positive: np.ndarray, members: np.ndarray, threshold: int, by_class: bool
) -> float:
    left = left_positives = positives = 0
    for patch in members:
        goes_left = answers[patch] < threshold
        left += goes_left
        left_positives += goes_left & positive[patch]
        positives += positive[patch]
    if left == 0 or left == len(members):
        return 1e30
    if not by_class:
        return abs(2 * left_positives - positives)
    right = _uncertainty(positives - left_positives, len(members) - left)
    return _uncertainty(left_positives, left) + right


@kernel
def _grow(
    answers: np.ndarray,
    positive: np.ndarray,
    order: np.ndarray,
    nodes: np.ndarray,
    leaves: np.ndarray,
    rng: np.random.Generator,
) -> None:
    bounds = np.zeros((len(nodes), 2), np.int64)
    bounds[1, 1] = len(order)
    for node in range(1, len(nodes) // 2):
        members = order[bounds[node, 0] : bounds[node, 1]]
        positives = positive[members].sum()
        if len(members) < _SMALLEST_SPLIT or positives == 0:
            continue
        # Gall and Lempitsky toss a coin between class and offsets. With no offsets to gather, the
        # other choice is to halve the positives.
        by_class = positives < (1 - _FEW_NEGATIVES) * len(members) and rng.random() < 0.5
        least = 1e30
        for _ in range(_CANDIDATES):
            test = int(rng.random() * len(answers))
            threshold = answers[test, members[int(rng.random() * len(members))]]
            cost = _cost(answers[test], positive, members[:_JUDGED], threshold, by_class)
            if cost < least:
                least, nodes[node, 0], nodes[node, 1] = cost, test, threshold
        if nodes[node, 0] == LEAF:
            continue
        before, at = members.copy(), bounds[node, 0]
        for child in (2 * node, 2 * node + 1):
            bounds[child, 0] = at
            for patch in before:
                if (answers[nodes[node, 0], patch] >= nodes[node, 1]) == child & 1:
                    order[at], leaves[patch] = patch, child
                    at += 1
            bounds[child, 1] = at


@kernel
def count_arrivals(planes: np.ndarray, tests: np.ndarray, nodes: np.ndarray) -> np.ndarray:
    """How many windows reach each leaf, sliding by one pixel inside a margin of REACH."""
    arrivals = np.zeros(nodes.shape[:2], np.int32)
    for tree in range(len(nodes)):
        for y in range(REACH, planes.shape[1] - REACH - PATCH + 1):
            for x in range(REACH, planes.shape[2] - REACH - PATCH + 1):
                node = 1
                while nodes[tree, node, 0] != LEAF:
                    answer = difference(planes, x, y, tests[nodes[tree, node, 0]])
                    node = 2 * node + (answer >= nodes[tree, node, 1])
                arrivals[tree, node] += 1
    return arrivals
