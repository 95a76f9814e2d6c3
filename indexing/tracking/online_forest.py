"""An online, extremely randomised forest, after Saffari and others (2009).

It departs from theirs twice. The range of a feature is not known in advance, so a leaf draws each
threshold at random between the values of two of its samples that differ in class. And a tree is
discarded for a rise in its out-of-bag error, so that on a hard task trees still grow up.
"""

from typing import NamedTuple

import numpy as np

from indexing.engine.kernels import kernel, lean_kernel

# `rival` is the last sample's class while a leaf is pure, and _TESTING once it has thresholds.
_NODE = np.dtype([("feature", "i4"), ("threshold", "f4"), ("left", "i4"), ("rival", "i4")])
_TREE = np.dtype(
    [("nodes", "i4"), ("age", "i4"), ("error", "f4"), ("least_error", "f4"), ("replaced", "i4")]
)
_EMPTY, _TESTING = -1, -2
_PATIENCE = 4  # times `min_samples`, after which tests that split nothing are drawn again


class Growth(NamedTuple):
    trees: int = 32
    tests: int = 12  # that a leaf tries
    min_samples: int = 6  # that a leaf's tests see before it splits
    min_gain: float = 0.05  # in Gini impurity
    max_nodes: int = 127  # in a tree
    memory: int = 40  # out-of-bag samples that a tree's error is averaged over
    tolerated_rise: float = 0.3  # in that error, beyond which the tree may be replaced


class _State(NamedTuple):
    seed: np.ndarray
    trees: np.ndarray  # of _TREE
    nodes: np.ndarray  # of _NODE (trees, nodes)
    counts: np.ndarray  # (trees, nodes, classes)
    features: np.ndarray  # (trees, nodes, tests)
    thresholds: np.ndarray  # (trees, nodes, tests)
    tallies: np.ndarray  # (trees, nodes, tests + 1, classes): what each test sent left; then all


class OnlineForest:
    def __init__(
        self, classes: int, rng: np.random.Generator, growth: Growth | None = None
    ) -> None:
        self._growth = growth or Growth()
        shape, tests = (self._growth.trees, self._growth.max_nodes), self._growth.tests
        self._state = _State(
            rng.integers(2**63, size=1, dtype=np.uint64),
            np.zeros(shape[0], _TREE),
            np.zeros(shape, _NODE),
            np.zeros((*shape, classes), np.float32),
            np.empty((*shape, tests), np.int32),
            np.empty((*shape, tests), np.float32),
            np.empty((*shape, tests + 1, classes), np.float32),
        )

    @property
    def replaced(self) -> int:
        """How many trees were discarded for their out-of-bag error."""
        return int(self._state.trees["replaced"].sum())

    def learn(self, samples: np.ndarray, labels: np.ndarray) -> None:
        """Take in `samples` (count, features), in order."""
        if len(samples) != len(labels) or not set(labels) <= set(
            range(self._state.counts.shape[2])
        ):
            raise ValueError("Each sample needs the number of a class.")
        samples = np.ascontiguousarray(samples, np.float32)
        _learn(self._state, self._growth, samples, np.asarray(labels, np.int64))

    def predict(self, samples: np.ndarray) -> np.ndarray:
        """(count, classes): the probabilities of the leaves reached, averaged over trees."""
        return _predict(self._state, np.ascontiguousarray(samples, np.float32))


@lean_kernel
def _leaf(nodes: np.ndarray, sample: np.ndarray) -> int:
    at = 0
    while nodes[at].left:
        at = nodes[at].left + (sample[nodes[at].feature] > nodes[at].threshold)
    return at


@kernel
def _predict(state: _State, samples: np.ndarray) -> np.ndarray:
    classes = state.counts.shape[2]
    shares = np.full((len(samples), classes), 1e-6)
    for number, sample in enumerate(samples):
        for tree in range(len(state.trees)):
            counts = state.counts[tree, _leaf(state.nodes[tree], sample)]
            total = counts.sum()
            # A tree that was just replaced knows little, and has little say.
            say = min(state.trees[tree].age / 20, 1) / max(total, 1)
            for label in range(classes):
                shares[number, label] += say * counts[label]
        total = shares[number].sum()
        for label in range(classes):
            shares[number, label] /= total
    return shares


@lean_kernel
def _random(state: _State) -> float:
    """From 0 to 1, by Knuth's congruence. NumPy's generators cannot be used in lean kernels."""
    state.seed[0] = state.seed[0] * np.uint64(6364136223846793005) + np.uint64(1)
    return (state.seed[0] >> np.uint64(11)) / 2**53


@lean_kernel
def _poisson(state: _State) -> int:
    """With a mean of 1: how often a sample would be in a tree's bootstrap."""
    count, product = 0, _random(state)
    while product > 1 / np.e:
        count, product = count + 1, product * _random(state)
    return count


@lean_kernel
def _learn(state: _State, growth: Growth, samples: np.ndarray, labels: np.ndarray) -> None:
    for number in range(len(state.trees)):
        tree = state.trees[number]
        for row, sample in enumerate(samples):
            if tree.nodes == 0:
                tree.nodes, tree.age, tree.error, tree.least_error = 1, 0, 1, 1
                _make_leaf(state, number, 0)
            leaf = _leaf(state.nodes[number], sample)
            weight = _poisson(state)
            if weight > 0:
                tree.age += 1
                _update_leaf(state, growth, number, leaf, sample, labels[row], weight)
            else:
                is_wrong = _commonest(state.counts[number, leaf]) != labels[row]
                tree.error += (is_wrong - tree.error) / growth.memory
                tree.least_error = min(tree.least_error, tree.error)
                if _random(state) < tree.error - tree.least_error - growth.tolerated_rise:
                    tree.nodes, tree.replaced = 0, tree.replaced + 1


@lean_kernel
def _commonest(counts: np.ndarray) -> int:
    best = 0
    for label in range(len(counts)):
        best = label if counts[label] > counts[best] else best
    return best


@lean_kernel
def _make_leaf(state: _State, tree: int, at: int) -> None:
    state.nodes[tree, at].left, state.nodes[tree, at].rival = 0, _EMPTY
    for label in range(state.counts.shape[2]):
        state.counts[tree, at, label] = 0


@lean_kernel
def _update_leaf(
    state: _State,
    growth: Growth,
    tree: int,
    at: int,
    sample: np.ndarray,
    label: int,
    weight: int,
) -> None:
    node, tallies = state.nodes[tree, at], state.tallies[tree, at]
    features, thresholds = state.features[tree, at], state.thresholds[tree, at]
    state.counts[tree, at, label] += weight
    if state.trees[tree].nodes + 2 > growth.max_nodes:
        return
    if node.rival in (_EMPTY, label):
        for test in range(growth.tests):
            if node.rival == _EMPTY:
                features[test] = int(_random(state) * len(sample))
            thresholds[test] = sample[features[test]]
        node.rival = label
        return
    if node.rival != _TESTING:
        tallies.fill(0)
        tallies[-1, node.rival] = 1
        for test in range(growth.tests):
            rivals = thresholds[test]
            thresholds[test] += _random(state) * (sample[features[test]] - rivals)
            tallies[test, node.rival] = rivals <= thresholds[test]
        node.rival = _TESTING
    tallies[-1, label] += weight
    for test in range(growth.tests):
        tallies[test, label] += weight * (sample[features[test]] <= thresholds[test])
    seen = 0.0
    for count in tallies[-1]:
        seen += count
    if seen >= growth.min_samples:
        best, gain = _best_test(tallies)
        if gain > growth.min_gain:
            _split(state, tree, at, best)
        elif seen > _PATIENCE * growth.min_samples:
            node.rival = _EMPTY


@lean_kernel
def _best_test(tallies: np.ndarray) -> tuple[int, float]:
    """The test that most lowers the Gini impurity, and by how much."""
    total = squares = 0.0
    for count in tallies[-1]:
        total, squares = total + count, squares + count**2
    best, most = 0, 0.0
    for test in range(len(tallies) - 1):
        left = left_squares = right_squares = 0.0
        for label, count in enumerate(tallies[test]):
            left, left_squares = left + count, left_squares + count**2
            right_squares += (tallies[-1, label] - count) ** 2
        if 0 < left < total:
            gain = (left_squares / left + right_squares / (total - left) - squares / total) / total
            if gain > most:
                best, most = test, gain
    return best, most


@lean_kernel
def _split(state: _State, tree: int, at: int, test: int) -> None:
    """The children start with what the test saw, so that they can answer at once."""
    node, tallies, left = state.nodes[tree, at], state.tallies[tree, at], state.trees[tree].nodes
    node.feature, node.threshold = state.features[tree, at, test], state.thresholds[tree, at, test]
    node.left, state.trees[tree].nodes = left, left + 2
    _make_leaf(state, tree, left)
    _make_leaf(state, tree, left + 1)
    for label, count in enumerate(tallies[test]):
        state.counts[tree, left, label] = count
        state.counts[tree, left + 1, label] = tallies[-1, label] - count
