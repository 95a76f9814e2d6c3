"""Finds where votes cluster in (sample, x, y, pose)."""

from typing import NamedTuple

import numpy as np

from indexing.engine.kernels import inlined, kernel, lean_kernel
from indexing.engine.vectors import LANES
from search.engine.hits import HIT_COLUMNS, POSE, POSE_TERMS, SAMPLE, VOTE_COLUMNS, WEIGHT, X, Y
from search.engine.sorting import counting_argsort

_POSE_TOLERANCE = 0.42  # how far two poses may differ, for their size, and still agree
_STRIPS = 256  # across the picture, by which votes are sorted
_MAX_COMPARED = 160  # each way; only a cluster that is a sure peak anyhow has more
_CLUSTER_RADIUS = 1.5  # a peak takes in votes from so much farther than those that found it
_MIN_FRESH = 0.5  # share of a peak's votes that no stronger peak has taken
_ALMOST = 0.99  # so that rounding cannot put votes of equal weight below their mean
# Clusters are ranked by whole numbers: so many to each unit of the logarithm of their votes.
_RANK_STEPS, _RANKS = 100, 1024


class Clusters(NamedTuple):
    """Votes from which peaks are taken one at a time, since a search seldom needs many."""

    votes: np.ndarray  # (VOTE_COLUMNS, votes), with LANES of no sample at each end
    seeds: np.ndarray  # the votes that may start a peak, strongest first
    density: np.ndarray  # at each vote that is a seed
    taken: np.ndarray  # by a stronger peak
    shares: np.ndarray  # scratch space
    radius: float
    strip: float


@kernel
def cluster_votes(votes: np.ndarray, samples: int, width: int, radius: float) -> Clusters:
    votes, strip = _sort_votes(votes, samples, width), width / _STRIPS
    seeds, density = _seeds(votes[WEIGHT]), np.empty(votes.shape[1], np.float32)
    _measure_density(votes, seeds, radius, strip, density)
    ranks = np.empty(len(seeds), np.uint32)
    for at, seed in enumerate(seeds):
        ranks[at] = max(_RANKS - 1 - int(_RANK_STEPS * np.log(np.float32(1) + density[seed])), 0)
    seeds = seeds[counting_argsort(ranks, np.arange(len(seeds)), _RANKS)]
    taken, shares = np.zeros(len(density), np.bool_), np.empty(2 * _MAX_COMPARED, np.float32)
    return Clusters(votes, seeds, density, taken, shares, radius, strip)


@lean_kernel
def take_peak(clusters: Clusters, seed: int, peak: np.ndarray) -> bool:
    """If the next seed starts a peak, fill `peak` with its votes' mean."""
    votes, _, density, taken, shares, radius, strip = clusters
    if taken[seed] or density[seed] <= 0:
        return False
    first, count, by_place, by_pose = _neighbourhood(votes, seed, _CLUSTER_RADIUS * radius, strip)
    total = fresh = np.float32(0)
    for at in range(count):
        shares[at] = _share(votes, seed, first + np.uint64(at), by_place, by_pose)
    for at in range(count):
        other = first + np.uint64(at)
        total += shares[at]
        fresh += np.float32(0) if taken[other] else shares[at]
        taken[other] |= shares[at] > 0
    if fresh < _MIN_FRESH * total:  # it is the slope of a stronger peak
        return False
    for column in range(X, WEIGHT):
        mean = np.float32(0)
        for at in range(count):
            mean += votes[column, first + np.uint64(at)] * shares[at]
        peak[column] = mean / total
    peak[SAMPLE], peak[WEIGHT] = votes[SAMPLE, seed], density[seed]
    return True


@kernel
def find_peaks(
    votes: np.ndarray, samples: int, width: int, radius: float, max_peaks: int
) -> np.ndarray:
    """The strongest clusters of votes, strongest first."""
    clusters = cluster_votes(votes, samples, width, radius)
    peaks, count = np.zeros((min(max_peaks, len(clusters.seeds)), HIT_COLUMNS), np.float32), 0
    for seed in clusters.seeds:
        if count < max_peaks:
            count += take_peak(clusters, seed, peaks[count])
    return peaks[:count]


@kernel
def _sort_votes(votes: np.ndarray, samples: int, width: int) -> np.ndarray:
    """Into columns, by sample and then by strip, so that a vote's neighbours lie beside it."""
    strips, keys = np.empty(len(votes), np.uint32), np.empty(len(votes), np.uint32)
    for vote in range(len(votes)):
        strips[vote] = min(max(votes[vote, X] * np.float32(_STRIPS / width), 0), _STRIPS - 1)
        keys[vote] = votes[vote, SAMPLE]
    order = counting_argsort(
        keys, counting_argsort(strips, np.arange(len(votes)), _STRIPS), samples
    )
    columns = np.zeros((VOTE_COLUMNS, len(votes) + 2 * LANES), np.float32)
    columns[SAMPLE] = -1
    for to in range(len(order)):
        for column in range(VOTE_COLUMNS):
            columns[column, to + LANES] = votes[np.uint64(order[to]), column]
    return columns


@kernel
def _seeds(weights: np.ndarray) -> np.ndarray:
    """The votes of at least the mean weight. A cluster that is worth finding has one."""
    least = _ALMOST * weights.sum() / (len(weights) - 2 * LANES)
    seeds, count = np.empty(len(weights), np.int64), 0
    for vote in range(LANES, len(weights) - LANES):
        seeds[count] = vote
        count += weights[vote] >= least
    return seeds[:count]


@lean_kernel
def _measure_density(
    votes: np.ndarray, seeds: np.ndarray, radius: float, strip: float, density: np.ndarray
) -> None:
    for seed in seeds:
        first, count, by_place, by_pose = _neighbourhood(votes, seed, radius, strip)
        total = np.float32(0)
        for at in range(count):
            total += _share(votes, seed, first + np.uint64(at), by_place, by_pose)
        density[seed] = total


@inlined
def _neighbourhood(
    votes: np.ndarray, vote: int, radius: float, strip: float
) -> tuple[np.uint64, int, np.float32, np.float32]:
    """The first and the count of the votes that may agree with one, and the factors for `_share`.

    The count is a multiple of LANES, which are compared at once.
    """
    size_squared = np.float32(0)  # half the squared norm of the pose, which has two rows
    for term in range(POSE, POSE + POSE_TERMS):
        size_squared += votes[term, vote] * votes[term, vote] * np.float32(0.5)
    radius_squared = np.float32(radius * radius) * size_squared
    window, sample, x = (
        np.sqrt(radius_squared) + np.float32(strip),
        votes[SAMPLE, vote],
        votes[X, vote],
    )
    reach = LANES // 2
    while reach < _MAX_COMPARED:
        before, after = np.uint64(vote - reach), np.uint64(vote + reach - 1)
        is_near = (votes[SAMPLE, before] == sample) & (x - votes[X, before] <= window)
        is_near |= (votes[SAMPLE, after] == sample) & (votes[X, after] - x <= window)
        if not is_near or 2 * reach + LANES > votes.shape[1]:
            break
        reach += LANES // 2
        vote = min(max(vote, reach), votes.shape[1] - reach)
    by_pose = np.float32(1) / (np.float32(2 * _POSE_TOLERANCE**2) * size_squared)
    return np.uint64(vote - reach), 2 * reach, np.float32(1) / radius_squared, by_pose


@inlined
def _share(
    votes: np.ndarray, vote: int, other: np.uint64, by_place: np.float32, by_pose: np.float32
) -> np.float32:
    """As much of the other's weight as agrees with the vote."""
    own, one, none = np.uint64(vote), np.float32(1), np.float32(0)
    across, down, turn = votes[X, other] - votes[X, own], votes[Y, other] - votes[Y, own], none
    for term in range(POSE, POSE + POSE_TERMS):
        turn += (votes[term, other] - votes[term, own]) * (votes[term, other] - votes[term, own])
    place, pose = one - by_place * (across * across + down * down), one - by_pose * turn
    share = votes[WEIGHT, other] * place * pose
    return (
        share if (votes[SAMPLE, other] == votes[SAMPLE, own]) & (place > 0) & (pose > 0) else none
    )
