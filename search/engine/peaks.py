"""Finds where votes cluster in (sample, x, y, pose)."""

import numpy as np

from indexing.engine.kernels import kernel, lean_kernel
from search.engine.hits import HIT_COLUMNS, POSE, POSE_TERMS, SAMPLE, VOTE_COLUMNS, WEIGHT, X, Y
from search.engine.sorting import counting_argsort

_POSE_TOLERANCE = 0.42  # how far two poses may differ, for their size, and still agree
_STRIPS = 256  # across the picture, by which votes are sorted
_MAX_COMPARED = 150  # each way; only a cluster that is a sure peak anyhow has more
_CLUSTER_RADIUS = 1.5  # a peak takes in votes from so much farther than those that found it
_MIN_FRESH = 0.5  # share of a peak's votes that no stronger peak has taken
_ALMOST = 0.99  # so that rounding cannot put votes of equal weight below their mean
# Clusters are ranked by whole numbers: so many to each unit of the logarithm of their votes.
_RANK_STEPS, _RANKS = 100, 1024


@kernel
def find_peaks(
    votes: np.ndarray, samples: int, width: int, radius: float, max_peaks: int
) -> np.ndarray:
    """The strongest clusters of votes, strongest first, each as its votes' mean."""
    votes, strip = _sort_votes(votes, samples, width), width / _STRIPS
    agreeing = np.empty(2 * _MAX_COMPARED, np.int32)
    shares = np.empty(len(agreeing), np.float32)
    seeds = _seeds(votes)
    density, ranks = np.empty(len(seeds), np.float32), np.empty(len(seeds), np.uint32)
    for at, seed in enumerate(seeds):
        density[at] = _agreement(votes, seed, radius, strip, agreeing, shares)[0]
        ranks[at] = max(_RANKS - 1 - int(_RANK_STEPS * np.log(1 + density[at])), 0)

    peaks, count = np.zeros((min(max_peaks, len(seeds)), HIT_COLUMNS), np.float32), 0
    taken = np.zeros(len(votes), np.bool_)
    for at in counting_argsort(ranks, np.arange(len(seeds)), _RANKS):
        seed = int(seeds[at])
        if count == max_peaks:
            break
        if taken[seed] or density[at] <= 0:
            continue
        total, members = _agreement(votes, seed, _CLUSTER_RADIUS * radius, strip, agreeing, shares)
        fresh = 0.0
        for member in range(members):
            fresh += 0 if taken[agreeing[member]] else shares[member]
            taken[agreeing[member]] = True
        if fresh < _MIN_FRESH * total:  # it is the slope of a stronger peak
            continue
        for member in range(members):
            for column in range(X, WEIGHT):
                peaks[count, column] += votes[agreeing[member], column] * shares[member] / total
        peaks[count, SAMPLE], peaks[count, WEIGHT] = votes[seed, SAMPLE], density[at]
        count += 1
    return peaks[:count]


@kernel
def _sort_votes(votes: np.ndarray, samples: int, width: int) -> np.ndarray:
    """By sample and then by strip, so that a vote's neighbours lie beside it."""
    strips, keys = np.empty(len(votes), np.uint32), np.empty(len(votes), np.uint32)
    for vote in range(len(votes)):
        strips[vote] = min(max(votes[vote, X] * _STRIPS / width, 0), _STRIPS - 1)
        keys[vote] = votes[vote, SAMPLE]
    order = counting_argsort(
        keys, counting_argsort(strips, np.arange(len(votes)), _STRIPS), samples
    )
    ordered = np.empty_like(votes)
    for to, vote in enumerate(order):
        for column in range(VOTE_COLUMNS):
            ordered[to, column] = votes[vote, column]
    return ordered


@kernel
def _seeds(votes: np.ndarray) -> np.ndarray:
    """The votes of at least the mean weight. A cluster that is worth finding has one."""
    mean, seeds, count = 0.0, np.empty(len(votes), np.int64), 0
    for vote in range(len(votes)):
        mean += votes[vote, WEIGHT] / len(votes)
    for vote in range(len(votes)):
        seeds[count] = vote
        count += votes[vote, WEIGHT] >= _ALMOST * mean
    return seeds[:count]


@lean_kernel
def _agreement(
    votes: np.ndarray,
    vote: int,
    radius: float,
    strip: float,
    agreeing: np.ndarray,
    shares: np.ndarray,
) -> tuple[float, int]:
    """List the votes that agree with `vote`, and how much. Returns their sum and their number."""
    own = votes[vote]
    size_squared = np.float32(0)  # half the squared norm of the pose, which has two rows
    for term in range(POSE, POSE + POSE_TERMS):
        size_squared += own[term] * own[term] * np.float32(0.5)
    radius_squared = np.float32(radius * radius) * size_squared
    window = np.float32(np.sqrt(radius_squared) + strip)
    total, count = 0.0, 0
    for first, end, step in (
        (vote, max(vote - _MAX_COMPARED, -1), -1),
        (vote + 1, min(vote + _MAX_COMPARED, len(votes)), 1),
    ):
        for other in range(first, end, step):
            near = votes[np.uint64(other)]
            across, down = near[X] - own[X], near[Y] - own[Y]
            if near[SAMPLE] != own[SAMPLE] or abs(across) > window:
                break
            distance = (across * across + down * down) / radius_squared
            if distance >= 1:
                continue
            pose_distance = np.float32(0)
            for term in range(POSE, POSE + POSE_TERMS):
                pose_distance += (near[term] - own[term]) ** 2
            pose_distance /= np.float32(2 * _POSE_TOLERANCE**2) * size_squared
            if pose_distance < 1:
                agreeing[count], shares[count] = (
                    other,
                    near[WEIGHT] * (1 - distance) * (1 - pose_distance),
                )
                total += shares[count]
                count += 1
    return total, count
