"""Passes a query through one tree, and finds where its votes pile up in (sample, x, y, scale)."""

import numpy as np

from indexing.engine.anchors import NO_ANCHOR
from indexing.engine.codes import prefetch, products
from indexing.engine.descriptor import COMMONNESS_STEPS
from indexing.engine.grid import STEP, split_place
from indexing.engine.kernels import kernel, lean_kernel
from indexing.engine.segment import Segment
from indexing.engine.trees import nearest_leaves, patches_under
from search.engine.query import Query
from search.engine.tuning import Tuning

# The columns of a vote, and of a peak: where the pattern's centre would be, and its pose.
SAMPLE, X, Y, POSE, POLARITY, WEIGHT = 0, 1, 2, 3, 7, 8
COLUMNS = 9
_POSE_REACH = 0.42  # how far two poses may differ, for their size, and still agree
_STRIPS = 256


@lean_kernel
def colour_likeness(first: np.ndarray, row: int, second: np.ndarray, other: int) -> float:
    """From 0, for patches whose two tones both differ, to 2."""
    likeness = np.float32(0)
    for tone in (0, 3):
        light = np.float32(first[row, tone] - second[other, tone])
        red = np.float32(first[row, tone + 1] - second[other, tone + 1])
        blue = np.float32(first[row, tone + 2] - second[other, tone + 2])
        distance = light * light * np.float32(1 / 400) + (red * red + blue * blue) * np.float32(1 / 150)
        likeness += np.float32(1) / (np.float32(1) + distance)
    return likeness


@kernel
def cast_votes(
    segment: Segment, anchors: np.ndarray, query: Query, tuning: Tuning
) -> np.ndarray:
    """float32 (votes, COLUMNS)."""
    leaves = np.empty((len(query.voters), tuning.leaves), np.int64)
    forks, leaf_count = np.empty(32 * tuning.leaves, np.int64), 0
    for number, voter in enumerate(query.voters):
        leaf_count = nearest_leaves(
            segment.directions, segment.thresholds, query.probes, voter, leaves[number], forks
        )
    votes = np.empty((len(query.voters) * tuning.neighbours, COLUMNS), np.float32)
    nearest, evidence = np.empty(tuning.neighbours + 1, np.int64), np.empty(tuning.neighbours + 1, np.float32)
    count = _scan_leaves(segment, anchors, query, tuning, leaves[:, :leaf_count], nearest, evidence, votes)
    return votes[:count]


@lean_kernel
def _scan_leaves(segment, anchors, query, tuning, leaves, nearest, evidence, votes) -> int:
    codes, probes, count = segment.codes, query.probes, 0
    colour_gain = np.float32(tuning.vote_colour)
    for number, voter in enumerate(query.voters):
        for leaf in leaves[min(number + 1, len(leaves) - 1)]:
            start, end = patches_under(leaf, len(codes))
            for patch in range(start, end, 2):
                prefetch(codes, patch)
            prefetch(segment.commonness, start)
            prefetch(anchors, start)
        floor = np.float32(query.commonness[voter] + tuning.vote_floor + tuning.odd_cost)
        for rank in range(len(nearest)):
            nearest[rank], evidence[rank] = -1, floor
        for leaf in leaves[number]:
            start, end = patches_under(leaf, len(codes))
            for patch in range(np.uint64(start), np.uint64(end)):
                even, odd = products(codes, patch, probes, voter)
                found = query.even_gain * even + query.odd_gain * abs(odd)
                found -= np.float32(segment.commonness[patch]) * np.float32(1 / COMMONNESS_STEPS)
                if found + 2 * colour_gain <= evidence[-1] or anchors[patch] == NO_ANCHOR:
                    continue
                if odd > 0:
                    found += colour_gain * colour_likeness(segment.tones, patch, query.tones, voter)
                if found <= evidence[-1]:
                    continue
                rank = len(nearest) - 1
                while rank and evidence[rank - 1] < found:
                    nearest[rank], evidence[rank] = nearest[rank - 1], evidence[rank - 1]
                    rank -= 1
                nearest[rank], evidence[rank] = patch, found
        pose = query.poses[query.views[voter]]
        u, v = query.spots[voter, 0], query.spots[voter, 1]
        for rank in range(len(nearest) - 1):
            patch = nearest[rank]
            if patch < 0:
                break
            level, row, column = split_place(segment.places[patch])
            zoom, vote = 1 << level, votes[count]
            vote[SAMPLE] = anchors[patch]
            vote[X] = zoom * (STEP * (column + 1) - pose[0] * u - pose[1] * v)
            vote[Y] = zoom * (STEP * (row + 1) - pose[2] * u - pose[3] * v)
            for term in range(4):
                vote[POSE + term] = zoom * pose[term]
            vote[POLARITY] = 1 if products(codes, patch, probes, voter)[1] > 0 else -1
            vote[WEIGHT] = evidence[rank] - evidence[-1] + tuning.vote_base
            count += 1
    return count


@kernel
def _counting_order(keys: np.ndarray, order: np.ndarray, key_count: int) -> np.ndarray:
    starts, result = np.zeros(key_count + 1, np.int32), np.empty_like(order)
    for key in keys:
        starts[key + 1] += 1
    for key in range(key_count):
        starts[key + 1] += starts[key]
    for item in order:
        result[starts[keys[item]]] = item
        starts[keys[item]] += 1
    return result


@kernel
def find_peaks(votes: np.ndarray, samples: int, width: int, reach: float, most: int) -> np.ndarray:
    """The strongest piles of votes, strongest first, each as its votes' mean."""
    strips, keys = np.empty(len(votes), np.int32), np.empty(len(votes), np.int32)
    for vote in range(len(votes)):
        strips[vote] = min(max(votes[vote, X] * _STRIPS / width, 0), _STRIPS - 1)
        keys[vote] = votes[vote, SAMPLE]
    order = _counting_order(strips, np.arange(len(votes)), _STRIPS)
    order = _counting_order(keys, order, samples)
    ordered, strip = np.empty_like(votes), np.float32(width / _STRIPS)
    for to, vote in enumerate(order):
        for column in range(COLUMNS):
            ordered[to, column] = votes[vote, column]
    density, peaks = np.empty(len(votes), np.float32), np.zeros((most, COLUMNS), np.float32)
    taken, agreeing = np.zeros(len(votes), np.bool_), np.empty(len(votes), np.int32)
    shares = np.empty(len(votes), np.float32)
    for vote in range(len(votes)):
        density[vote] = _agreement(ordered, vote, reach, strip, agreeing, shares)[0]
    # Ranked by a counting sort on the logarithm, to within one per cent.
    for vote in range(len(votes)):
        keys[vote] = 1023 - min(int(100 * np.log1p(density[vote])), 1023)
    count = 0
    for vote in _counting_order(keys, np.arange(len(votes)), 1024):
        if count == most:
            break
        if taken[vote] or density[vote] <= 0:
            continue
        total, members = _agreement(ordered, vote, 1.5 * reach, strip, agreeing, shares)
        fresh = np.float32(0)
        for member in range(members):
            fresh += 0 if taken[agreeing[member]] else shares[member]
            taken[agreeing[member]] = True
        if fresh < total / 2:
            continue
        for member in range(members):
            for column in range(X, WEIGHT):
                peaks[count, column] += ordered[agreeing[member], column] * shares[member] / total
        peaks[count, SAMPLE], peaks[count, WEIGHT] = ordered[vote, SAMPLE], density[vote]
        count += 1
    return peaks[:count]


@lean_kernel
def _agreement(votes, vote, reach, strip, agreeing, shares):
    """Lists the votes that agree with `vote`, and how much. Returns their sum and number."""
    own = votes[vote]
    size_squared = np.float32(0)
    for term in range(POSE, POSE + 4):
        size_squared += own[term] * own[term] * np.float32(0.5)
    radius_squared = np.float32(reach * reach) * size_squared
    window = np.sqrt(radius_squared) + strip
    total, count = np.float32(0), 0
    for step in (-1, 1):
        other = vote + (step > 0)
        while 0 <= other < len(votes):
            near = votes[np.uint64(other)]
            across, down = near[X] - own[X], near[Y] - own[Y]
            if near[SAMPLE] != own[SAMPLE] or abs(across) > window:
                break
            apart = (across * across + down * down) / radius_squared
            if apart < 1:
                unlike = np.float32(0)
                for term in range(POSE, POSE + 4):
                    unlike += (near[term] - own[term]) ** 2
                unlike /= np.float32(2 * _POSE_REACH**2) * size_squared
                if unlike < 1:
                    share = near[WEIGHT] * (1 - apart) * (1 - unlike)
                    agreeing[count], shares[count] = other, share
                    total += share
                    count += 1
            other += step
    return total, count
