"""Passes a query's patches through a tree. Their neighbours vote for the pattern's centre."""

import numpy as np

from indexing.engine.codes import products, unsigned_products
from indexing.engine.grid import STEP, locate_cell
from indexing.engine.kernels import kernel, lean_kernel
from indexing.engine.run_table import NO_ANCHOR
from indexing.engine.segment import DefaultSegment
from indexing.engine.traits import commonness_of, tone_distance
from indexing.engine.trees import find_leaves
from indexing.engine.vectors import LANES, prefetch
from search.engine.hits import POLARITY, POSE, POSE_TERMS, SAMPLE, VOTE_COLUMNS, WEIGHT, X, Y
from search.engine.parameters import SearchParameters
from search.engine.sorting import counting_argsort
from search.engine.views import Query

_MAX_VOTES = 16  # votes of one voter, unless it is given more neighbours than that
_COLOUR_RANGE = 28  # tones farther apart than this add nothing
_CODES_PER_LINE, _WORDS_PER_LINE = 4, 16  # of the processor's cache, which has 64 bytes
_LOOKAHEAD = 2  # voters: a leaf is prefetched so long before it is read
_VOTER, _START, _END = range(3)  # the columns of `bounds`: a voter, and its leaf's patches
_ABSOLUTE_SHARE = 0.25  # of a vote's weight, which does not depend on the rest of its leaf
# A member of a leaf is ranked by one integer: its evidence above its number.
_MEMBER_BITS, _EVIDENCE_STEPS = 16, 64


@kernel
def cast_votes(
    segment: DefaultSegment,
    query: Query,
    voters: np.ndarray,
    neighbours: int,
    parameters: SearchParameters,
) -> np.ndarray:
    """float32 (votes, VOTE_COLUMNS). Only patches with an anchor take part."""
    leaf_count, patch_count = len(segment.directions), len(segment.codes)
    leaves = find_leaves(segment.directions, segment.thresholds, query.keys, voters)
    order = counting_argsort(leaves, np.arange(len(voters)), leaf_count)
    bounds = np.empty((len(voters) + _LOOKAHEAD, 3), np.int64)
    for at in range(len(bounds)):
        number = order[min(at, len(order) - 1)]
        bounds[at, _VOTER] = voters[number]
        bounds[at, _START] = leaves[number] * patch_count // leaf_count
        bounds[at, _END] = (leaves[number] + 1) * patch_count // leaf_count
    max_votes = max(neighbours, _MAX_VOTES)
    votes = np.empty((len(voters) * max_votes, VOTE_COLUMNS), np.float32)
    ranks = np.empty(patch_count // leaf_count + 1, np.int32)
    nearest = np.empty(max_votes + 1, np.int32)
    return votes[
        : _visit_leaves(segment, query, parameters, neighbours, bounds, ranks, nearest, votes)
    ]


@lean_kernel
def _visit_leaves(
    segment: DefaultSegment,
    query: Query,
    parameters: SearchParameters,
    neighbours: int,
    bounds: np.ndarray,
    ranks: np.ndarray,
    nearest: np.ndarray,
    votes: np.ndarray,
) -> int:
    codes, traits, anchors, count = segment.codes, segment.traits, segment.anchors, 0
    gain = np.float32(query.gain)
    colour_gain = np.float32(parameters.vote_colour / _COLOUR_RANGE)
    for at in range(len(bounds) - _LOOKAHEAD):
        ahead, ahead_end = bounds[at + _LOOKAHEAD, _START], bounds[at + _LOOKAHEAD, _END]
        for patch in range(ahead, ahead_end, _CODES_PER_LINE):
            prefetch(codes, patch)
        for patch in range(ahead, ahead_end, _WORDS_PER_LINE):
            prefetch(traits, patch)
            prefetch(anchors, patch)
        prefetch(query.probes, bounds[at + _LOOKAHEAD, _VOTER])

        voter, start = bounds[at, _VOTER], bounds[at, _START]
        size, own = bounds[at, _END] - start, query.traits[voter]
        for member in range(size if size < LANES else 0):
            even, odd = products(codes, start + member, query.probes, voter)
            ranks[member] = even + abs(odd)
        for member in range(0, size if size >= LANES else 0, LANES):
            first = min(member, size - LANES)
            unsigned_products(codes, start + first, query.probes, voter, ranks[first:])
        for member in range(size):  # apart from the products, so that it runs on many at once
            index = np.uint64(start + member)
            evidence = gain * np.float32(ranks[member]) - commonness_of(traits[index])
            closeness = np.int32(_COLOUR_RANGE - tone_distance(traits[index], own))
            evidence += colour_gain * np.float32(closeness if closeness > 0 else np.int32(0))
            rank = np.int32(evidence * np.float32(_EVIDENCE_STEPS)) << _MEMBER_BITS | member
            ranks[member] = rank if anchors[index] != NO_ANCHOR else 0

        chance = commonness_of(own) + query.chance
        taken, ceiling = 0, np.int32(np.iinfo(np.int32).max)
        while True:
            best = np.int32(0)
            for member in range(size):
                best = max(best, ranks[member] if ranks[member] < ceiling else np.int32(0))
            nearest[taken] = ceiling = best
            beyond_chance = (best >> _MEMBER_BITS) / _EVIDENCE_STEPS - chance
            enough = taken >= neighbours and beyond_chance < parameters.sure_evidence
            if enough or beyond_chance <= parameters.least_evidence or taken == len(nearest) - 1:
                break
            taken += 1
        # A vote weighs as much as its patch is nearer than the nearest that does not vote.
        background = chance + (1 - _ABSOLUTE_SHARE) * max(beyond_chance, 0)

        pose, u, v = (
            query.poses[query.views[voter]],
            query.centres[voter, 0],
            query.centres[voter, 1],
        )
        for chosen in nearest[:taken]:
            patch = start + (chosen & (1 << _MEMBER_BITS) - 1)
            cell = anchors[patch] // np.uint32(len(segment.times))
            level, row, column = locate_cell(segment.levels, cell)
            zoom, vote = 1 << level, votes[count]
            vote[SAMPLE] = anchors[patch] - cell * len(segment.times)
            vote[X] = zoom * (STEP * (column + 1) - pose[0] * u - pose[1] * v)
            vote[Y] = zoom * (STEP * (row + 1) - pose[2] * u - pose[3] * v)
            for term in range(POSE_TERMS):
                vote[POSE + term] = zoom * pose[term]
            vote[POLARITY] = 1 if products(codes, patch, query.probes, voter)[1] > 0 else -1
            vote[WEIGHT] = (chosen >> _MEMBER_BITS) / _EVIDENCE_STEPS - background
            count += 1
    return count
