"""Finds where votes pile up in (sample, x, y, pose)."""

import numpy as np

from indexing.engine.kernels import kernel, lean_kernel
from search.engine.hits import HIT_COLUMNS, POSE, SAMPLE, VOTE_COLUMNS, WEIGHT, X, Y
from search.engine.voting import counting_order

_POSE_REACH = 0.42  # how far two poses may differ, for their size, and still agree
_STRIPS = 256  # across the picture, by which votes are sorted
_MOST_COMPARED = 150  # each way; only a pile that is a sure peak anyhow has more
_PILE_REACH = 1.5  # a peak takes in votes from so much farther than those that found it
_ALMOST = 0.99  # so that rounding cannot put votes of equal weight below their mean
# Piles are ranked by whole numbers: so many to each unit of the logarithm of their votes.
_RANK_STEPS, _RANKS = 100, 1024


@kernel
def find_peaks(votes: np.ndarray, samples: int, width: int, reach: float, most: int) -> np.ndarray:
    """The strongest piles of votes, strongest first, each as its votes' mean."""
    votes, strip = _in_order(votes, samples, width), width / _STRIPS
    agreeing = np.empty(2 * _MOST_COMPARED, np.int32)
    shares = np.empty(len(agreeing), np.float32)
    seeds = _seeds(votes)
    density, ranks = np.empty(len(seeds), np.float32), np.empty(len(seeds), np.uint32)
    for at, seed in enumerate(seeds):
        density[at] = _agreement(votes, seed, reach, strip, agreeing, shares)[0]
        ranks[at] = max(_RANKS - 1 - int(_RANK_STEPS * np.log(1 + density[at])), 0)

    peaks, count = np.zeros((min(most, len(seeds)), HIT_COLUMNS), np.float32), 0
    taken = np.zeros(len(votes), np.bool_)
    for at in counting_order(ranks, np.arange(len(seeds)), _RANKS):
        seed = int(seeds[at])
        if count == most:
            break
        if taken[seed] or density[at] <= 0:
            continue
        total, members = _agreement(votes, seed, _PILE_REACH * reach, strip, agreeing, shares)
        fresh = 0.0
        for member in range(members):
            fresh += 0 if taken[agreeing[member]] else shares[member]
            taken[agreeing[member]] = True
        if fresh < total / 2:  # it is the slope of a stronger peak
            continue
        for member in range(members):
            for column in range(X, WEIGHT):
                peaks[count, column] += votes[agreeing[member], column] * shares[member] / total
        peaks[count, SAMPLE], peaks[count, WEIGHT] = votes[seed, SAMPLE], density[at]
        count += 1
    return peaks[:count]


@kernel
def _in_order(votes: np.ndarray, samples: int, width: int) -> np.ndarray:
    """By sample and then by strip, so that a vote's neighbours lie beside it."""
    strips, keys = np.empty(len(votes), np.uint32), np.empty(len(votes), np.uint32)
    for vote in range(len(votes)):
        strips[vote] = min(max(votes[vote, X] * _STRIPS / width, 0), _STRIPS - 1)
        keys[vote] = votes[vote, SAMPLE]
    order = counting_order(keys, counting_order(strips, np.arange(len(votes)), _STRIPS), samples)
    ordered = np.empty_like(votes)
    for to, vote in enumerate(order):
        for column in range(VOTE_COLUMNS):
            ordered[to, column] = votes[vote, column]
    return ordered


@kernel
def _seeds(votes: np.ndarray) -> np.ndarray:
    """The votes of at least the mean weight. A pile that is worth finding has one."""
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
    reach: float,
    strip: float,
    agreeing: np.ndarray,
    shares: np.ndarray,
) -> tuple[float, int]:
    """List the votes that agree with `vote`, and how much. Returns their sum and their number."""
    own = votes[vote]
    size_squared = np.float32(0)
    for term in range(POSE, POSE + 4):
        size_squared += own[term] * own[term] * np.float32(0.5)
    radius_squared = np.float32(reach * reach) * size_squared
    window = np.float32(np.sqrt(radius_squared) + strip)
    total, count = 0.0, 0
    for first, end, step in (
        (vote, max(vote - _MOST_COMPARED, -1), -1),
        (vote + 1, min(vote + _MOST_COMPARED, len(votes)), 1),
    ):
        for other in range(first, end, step):
            near = votes[np.uint64(other)]
            across, down = near[X] - own[X], near[Y] - own[Y]
            if near[SAMPLE] != own[SAMPLE] or abs(across) > window:
                break
            apart = (across * across + down * down) / radius_squared
            if apart >= 1:
                continue
            unlike = np.float32(0)
            for term in range(POSE, POSE + 4):
                unlike += (near[term] - own[term]) ** 2
            unlike /= np.float32(2 * _POSE_REACH**2) * size_squared
            if unlike < 1:
                agreeing[count], shares[count] = other, near[WEIGHT] * (1 - apart) * (1 - unlike)
                total += shares[count]
                count += 1
    return total, count
