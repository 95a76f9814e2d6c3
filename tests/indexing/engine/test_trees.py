import numpy as np
import pytest

from indexing.engine import descriptor, grid
from indexing.engine.trees import KEY, KEY_LENGTH, find_leaves, grow_tree
from tests.planting import photograph


def described(pixels, corners):
    return descriptor.describe(grid.make_level(pixels)[0], corners, descriptor.network())


def random_keys(rng, count):
    keys = rng.normal(size=(count, KEY))
    return np.rint(KEY_LENGTH * keys / np.linalg.norm(keys, axis=1, keepdims=True)).astype(np.int8)


def leaf_of_each(order, leaves):
    bounds = np.arange(leaves + 1) * len(order) // leaves
    leaf = np.empty(len(order), int)
    leaf[order] = np.repeat(np.arange(leaves), np.diff(bounds))
    return leaf


def test_a_probe_often_reaches_the_leaf_of_its_exact_nearest_neighbour():
    rng = np.random.default_rng(0)
    pixels = photograph("astronaut", (512, 512))
    corners = np.mgrid[0:496:4, 0:496:4].reshape(2, -1).T.astype(np.int32, order="C")
    stored = described(pixels, corners)
    noisy = (pixels + rng.normal(0, 3, pixels.shape)).clip(0, 255).astype(np.uint8)
    sought = described(noisy, rng.integers(496, size=(1000, 2), dtype=np.int32))
    nearest = (sought.probes[:, :48] @ stored.probes[:, :48].T.astype(np.float32)).argmax(axis=1)

    order, directions, thresholds = grow_tree(stored.keys, 64, rng)
    reached = find_leaves(directions, thresholds, sought.keys, np.arange(1000, dtype=np.int32))

    assert len(directions) == 256  # so a leaf is 0.4% of the patches
    assert (leaf_of_each(order, 256)[nearest] == reached).mean() > 0.3


@pytest.mark.parametrize("count", [0, 1, 64, 65, 1000])
@pytest.mark.parametrize("kinds", [1, 5, 1000])
def test_every_patch_is_kept_however_many_are_alike(count, kinds):
    rng = np.random.default_rng(0)
    keys = random_keys(rng, kinds)[rng.integers(kinds, size=count)]
    order, directions, _ = grow_tree(keys, 64, rng)
    assert sorted(order) == list(range(count))
    assert count <= 64 * len(directions)


def test_a_stored_patch_reaches_its_own_leaf():
    rng = np.random.default_rng(1)
    keys = random_keys(rng, 4000)
    order, directions, thresholds = grow_tree(keys, 64, rng)
    reached = find_leaves(directions, thresholds, keys, np.arange(4000, dtype=np.int32))
    # The rest lie exactly on a median, where some must go each way.
    assert (leaf_of_each(order, len(directions)) == reached).mean() > 0.95
