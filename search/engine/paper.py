"""The paper profile's search: a sliding window, and votes that land on the supporting patches."""

import math
from typing import NamedTuple

import cv2
import numpy as np

from indexing.boxes import Box
from indexing.engine.grid import PATCH
from indexing.engine.kernels import kernel
from indexing.engine.paper.channels import SUPPORT_RADIUS, channels
from indexing.engine.paper.trees import leaf_histograms
from indexing.engine.segment import PaperSegment
from search.engine.hits import (
    EVIDENCE,
    FIRST,
    FROM,
    LAST,
    POSE,
    SAMPLE,
    UNTIL,
    VOTE_COLUMNS,
    WEIGHT,
    X,
    Y,
)
from search.engine.parameters import SearchParameters
from search.engine.peaks import find_peaks
from search.engine.query_check import QueryError

_MAX_QUERY_PIXELS = 4_000_000  # each has 32 channels, and a window through every tree
_VOTE_RADIUS = 0.5  # sizes; votes so near each other add up
_PEAKS_PER_SAMPLE = 5
_MIDDLING_VOTES = 20  # give half the evidence of a likely hit


class PaperQuery(NamedTuple):
    planes: np.ndarray  # the channels of the box, and of a margin round it
    size: float  # pixels; the paper searches at this size alone
    half_width: float  # in sizes
    half_height: float


def prepare_paper_query(pixels: np.ndarray, box: Box, any_orientation: bool) -> PaperQuery:
    x, y, width, height = box
    if any_orientation:
        raise QueryError("The paper profile does not search other orientations.")
    if width * height > _MAX_QUERY_PIXELS:
        raise QueryError(f"The paper profile takes a box of up to {_MAX_QUERY_PIXELS:,} pixels.")
    across, down = (max(round(side), PATCH) + 2 * SUPPORT_RADIUS for side in (width, height))
    left, top = round(x + (width - across) / 2), round(y + (height - down) / 2)
    centre = left + (across - 1) / 2, top + (down - 1) / 2
    size = math.sqrt(width * height)
    planes = channels(cv2.getRectSubPix(pixels, (across, down), centre))
    return PaperQuery(planes, size, width / size / 2, height / size / 2)


def cast_votes(segment: PaperSegment, query: PaperQuery) -> np.ndarray:
    """The weight that lands on each positive patch. An even spread would give each about 1."""
    counts = leaf_histograms(query.planes, segment.tests, segment.nodes)
    return _gather(segment.leaves, counts * segment.weights * (len(segment.places) / counts.sum()))


@kernel
def _gather(leaves: np.ndarray, per_leaf: np.ndarray) -> np.ndarray:
    votes = np.zeros(leaves.shape[1], np.float32)
    for tree in range(len(leaves)):
        for patch in range(len(votes)):
            votes[patch] += per_leaf[tree, leaves[tree, patch]]
    return votes


def find_hits(
    segment: PaperSegment,
    weights: np.ndarray,
    size: float,
    wanted: np.ndarray,
    parameters: SearchParameters,
) -> np.ndarray:
    counted = (weights > 0) & wanted[segment.places[:, 0]]
    votes = np.zeros((counted.sum(), VOTE_COLUMNS), np.float32)
    votes[:, [SAMPLE, X, Y]] = segment.places[counted] + (0, PATCH / 2, PATCH / 2)
    votes[:, [POSE, POSE + 3]], votes[:, WEIGHT] = size, weights[counted]
    width, max_peaks = segment.sizes[:, 0].max(), _PEAKS_PER_SAMPLE * int(wanted.sum())
    hits = find_peaks(votes, len(wanted), width, _VOTE_RADIUS, max_peaks)
    hits[:, [FIRST, LAST, FROM, UNTIL]] = hits[:, [SAMPLE]]
    # Votes are not calibrated, so however many there are, they never reach "likely".
    hits[:, EVIDENCE] = parameters.likely * hits[:, WEIGHT] / (hits[:, WEIGHT] + _MIDDLING_VOTES)
    return hits


def back_project(segment: PaperSegment, weights: np.ndarray, hit: np.ndarray) -> np.ndarray:
    """Every patch of the hit's frame that has a vote, as the paper's figures show."""
    shown = (segment.places[:, 0] == hit[SAMPLE]) & (weights > 0)
    centres = segment.places[shown, 1:] + PATCH / 2
    return np.c_[centres, np.full(len(centres), PATCH), weights[shown]].astype(np.float32)
