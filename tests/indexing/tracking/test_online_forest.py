import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.datasets import load_digits
from sklearn.ensemble import ExtraTreesClassifier
from sklearn.model_selection import train_test_split

from indexing.tracking.online_forest import Growth, OnlineForest


def accuracy(forest, samples, labels):
    return (forest.predict(samples).argmax(axis=1) == labels).mean()


def test_it_comes_close_to_batch_extra_trees_on_handwritten_digits():
    taught, asked, labels, answers = train_test_split(*load_digits(return_X_y=True), random_state=0)
    batch = ExtraTreesClassifier(100, random_state=0).fit(taught, labels)
    forest = OnlineForest(10, np.random.default_rng(0), Growth(trees=100, max_nodes=511))
    forest.learn(taught, labels)
    assert accuracy(forest, asked, answers) > batch.score(asked, answers) - 0.04


def clouds(rng, count, turn=0):
    """Three classes, each of which sits where the one `turn` after it began."""
    labels = rng.integers(3, size=count)
    return 3 * np.eye(3, 8)[(labels + turn) % 3] + rng.normal(size=(count, 8)), labels


@pytest.mark.parametrize(
    ("tolerated_rise", "recovers"), [(Growth().tolerated_rise, True), (1, False)]
)
def test_it_recovers_from_drift_by_replacing_trees(tolerated_rise, recovers):
    rng = np.random.default_rng(1)
    forest = OnlineForest(3, rng, Growth(tolerated_rise=tolerated_rise))
    forest.learn(*clouds(rng, 2000))
    assert accuracy(forest, *clouds(rng, 500)) > 0.93
    assert accuracy(forest, *clouds(rng, 500, turn=1)) < 0.1
    before = forest.replaced
    assert before < Growth().trees / 4

    forest.learn(*clouds(rng, 500, turn=1))
    assert (accuracy(forest, *clouds(rng, 500, turn=1)) > 0.9) == recovers
    assert (forest.replaced - before > Growth().trees / 2) == recovers


@given(st.integers(0, 99), st.integers(1, 5), st.integers(0, 300), st.sampled_from([0, 1, 1e30]))
def test_any_samples_give_probabilities_and_one_seed_gives_one_forest(seed, classes, count, scale):
    def answers():
        rng = np.random.default_rng(seed)
        forest = OnlineForest(classes, rng, Growth(trees=4, max_nodes=9))
        forest.learn(scale * rng.integers(3, size=(count, 4)), rng.integers(classes, size=count))
        return forest.predict(rng.normal(size=(5, 4)))

    assert (answers() >= 0).all() and np.allclose(answers().sum(axis=1), 1)
    assert np.array_equal(answers(), answers())


def test_a_label_that_is_no_class_is_refused():
    with pytest.raises(ValueError, match="class"):
        OnlineForest(2, np.random.default_rng(0)).learn(np.zeros((1, 3)), [2])
