"""The rows of numbers that kernels pass on: a vote, a peak of votes and a hit share one form."""

import numpy as np

from indexing.engine.kernels import lean_kernel

SAMPLE = 0
X, Y = 1, 2  # the centre of the pattern, in display pixels
POSE = 3  # four numbers: the matrix from the query's coordinates to display pixels, by rows
POLARITY = 7  # above 0 if dark and light lie as in the query, below if they are swapped
WEIGHT = 8  # votes
EVIDENCE = 9
FIRST, LAST = 10, 11  # the samples in which it is first and last seen, while it stays at this place
FROM, UNTIL = 12, 13  # the same, or the segment's own first or last if it is hidden as far as that
EXAMPLE = 14  # which of a refined query's examples the pose belongs to
POSE_TERMS = 4
VOTE_COLUMNS, HIT_COLUMNS = 9, 15


@lean_kernel
def size_of(hit: np.ndarray) -> float:
    """In pixels: the square root of the pose's determinant."""
    return np.sqrt(abs(hit[POSE] * hit[POSE + 3] - hit[POSE + 1] * hit[POSE + 2]))
