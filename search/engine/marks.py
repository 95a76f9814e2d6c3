"""A mark is a hit as the joining sees it: a box, and the seconds for which it stays there."""

import numpy as np

from indexing.engine.kernels import kernel, lean_kernel
from search.engine.hits import EVIDENCE, EXAMPLE, FIRST, FROM, LAST, POSE, SAMPLE, UNTIL, X

START, END = 0, 1  # when it is first and last seen
CENTRE_X, CENTRE_Y, WIDTH, HEIGHT = 2, 3, 4, 5
STRENGTH = 6  # the hit's evidence
EARLIEST, LATEST = 7, 8  # as START and END, but with the time for which it is hidden beyond them
MARK_COLUMNS = 9

# The box of a turned pattern lies between that of its ellipse (2) and that of its corners (1).
_BOX_NORM = 1.7
_COINCIDING = 0.45  # the share of the smaller box that two hits on one thing have in common
_UNMOVED = 0.75  # the share of the larger


@kernel
def marks_of(
    hits: np.ndarray, moments: np.ndarray, sizes: np.ndarray, halves: np.ndarray
) -> np.ndarray:
    """`moments` and `sizes` are the samples', and `halves` the half sides of each example."""
    marks = np.empty((len(hits), MARK_COLUMNS))
    for number, hit in enumerate(hits):
        mark = marks[number]
        mark[START], mark[END] = moments[int(hit[FIRST])], moments[int(hit[LAST])]
        mark[EARLIEST], mark[LATEST] = moments[int(hit[FROM])], moments[int(hit[UNTIL])]
        mark[STRENGTH] = hit[EVIDENCE]
        half_width, half_height = halves[int(hit[EXAMPLE]), 0], halves[int(hit[EXAMPLE]), 1]
        for axis in range(2):
            by_width = abs(hit[POSE + 2 * axis]) * half_width
            by_height = abs(hit[POSE + 2 * axis + 1]) * half_height
            half = (by_width**_BOX_NORM + by_height**_BOX_NORM) ** (1 / _BOX_NORM)
            side = sizes[int(hit[SAMPLE]), axis]
            low = min(max(hit[X + axis] - half, 0), side - 1)
            high = min(max(hit[X + axis] + half, low + 1), side)
            mark[CENTRE_X + axis], mark[WIDTH + axis] = (low + high) / 2, high - low
    return marks


@lean_kernel
def area(mark: np.ndarray) -> float:
    return mark[WIDTH] * mark[HEIGHT]


@lean_kernel
def _shared_area(first: np.ndarray, second: np.ndarray) -> float:
    shared = 1.0
    for centre, side in ((CENTRE_X, WIDTH), (CENTRE_Y, HEIGHT)):
        common = (first[side] + second[side]) / 2 - abs(first[centre] - second[centre])
        shared *= max(min(common, first[side], second[side]), 0)
    return shared


@lean_kernel
def coincide(first: np.ndarray, second: np.ndarray) -> bool:
    """Whether two boxes at one moment are on the same thing."""
    return _shared_area(first, second) > _COINCIDING * min(area(first), area(second))


@lean_kernel
def unmoved(first: np.ndarray, second: np.ndarray) -> bool:
    return _shared_area(first, second) > _UNMOVED * max(area(first), area(second))
