"""Finds where votes pile up in (sample, x, y, pose)."""

import numpy as np

from indexing.engine.kernels import kernel, lean_kernel
from search.engine.hits import HIT_COLUMNS, POSE, SAMPLE, VOTE_COLUMNS, WEIGHT, X, Y
from search.engine.voting import counting_order

_POSE_REACH = 0.42  # how far two poses may differ, for their size, and still agree
_STRIPS = 256
_MOST_COMPARED = 150  # each way; only a pile that is a sure peak anyhow has more


@kernel
def find_peaks(votes: np.ndarray, samples: int, width: int, reach: float, most: int) -> np.ndarray:
    """The strongest piles of votes, strongest first, each as its votes' mean."""
    # In order of sample and then x, a vote's neighbours lie beside it.
    strips, keys = np.empty(len(votes), np.uint32), np.empty(len(votes), np.uint32)
    for vote in range(len(votes)):
        strips[vote] = min(max(votes[vote, X] * _STRIPS / width, 0), _STRIPS - 1)
        keys[vote] = votes[vote, SAMPLE]
    order = counting_order(keys, counting_order(strips, np.arange(len(votes)), _STRIPS), samples)
    ordered, strip = np.empty_like(votes), width / _STRIPS
    for to, vote in enumerate(order):
        for column in range(VOTE_COLUMNS):
            ordered[to, column] = votes[vote, column]

    agreeing = np.empty(2 * _MOST_COMPARED, np.int32)
    shares, density = np.empty(len(agreeing), np.float32), np.empty(len(votes), np.float32)
    # A pile worth finding has a vote of more than the mean weight, so only those are tried.
    usual, seeds, tried = 0.0, np.empty(len(votes), np.int64), 0
    for vote in range(len(votes)):
        usual += votes[vote, WEIGHT] / len(votes)
    for vote in range(len(votes)):
        seeds[tried] = vote
        tried += ordered[vote, WEIGHT] >= 0.99 * usual
    for at in range(tried):
        density[at] = _agreement(ordered, seeds[at], reach, strip, agreeing, shares)[0]
        keys[at] = 1023 - min(int(100 * np.log(1 + density[at])), 1023)

    peaks, count = np.zeros((most, HIT_COLUMNS), np.float32), 0
    taken = np.zeros(len(votes), np.bool_)
    for at in counting_order(keys[:tried], np.arange(tried), 1024):
        vote = int(seeds[at])
        if count == most:
            break
        if taken[vote] or density[at] <= 0:
            continue
        total, members = _agreement(ordered, vote, 1.5 * reach, strip, agreeing, shares)
        fresh = 0.0
        for member in range(members):
            fresh += 0 if taken[agreeing[member]] else shares[member]
            taken[agreeing[member]] = True
        if fresh < total / 2:
            continue
        for member in range(members):
            for column in range(X, WEIGHT):
                peaks[count, column] += ordered[agreeing[member], column] * shares[member] / total
        peaks[count, SAMPLE], peaks[count, WEIGHT] = ordered[vote, SAMPLE], density[at]
        count += 1
    return peaks[:count]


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
