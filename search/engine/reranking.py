"""Looks again at the best matches in a folder of stills, with the pretrained backbone.

Patches fit only what is rigid, so a tattoo round a limb gets a box on a part of it. The backbone's
features survive such changes, and say which nearby box looks most like the query, and how much.
But they take one face for another, so matches only trade scores, and none becomes likely by them.
"""

from collections.abc import Iterator
from functools import partial

import numpy as np

from indexing.engine.threads import in_parallel
from indexing.networks import store
from search.engine.comparing import compare, one_blas_thread, template_of
from search.engine.hits import SAMPLE
from search.engine.marks import CENTRE_X, START, STRENGTH
from search.engine.parameters import SearchParameters
from search.engine.rendering import ReadStill, crop_with_context
from search.engine.segment_search import SegmentResult, with_marks
from search.engine.sightings import join_marks
from search.engine.views import Query


def rerank(
    answers: list[SegmentResult],
    query: Query,
    read_preview: ReadStill | None,
    parameters: SearchParameters,
    *,
    final: bool,
) -> list[SegmentResult]:
    """One folder's answers, in a better order. The `final` look goes deeper, and moves boxes."""
    if query.breadth > 1 or not read_preview or store.missing():  # features do not survive a turn
        return answers
    stills = sum(len(answer.segment.frames) for answer in answers)
    looks = min(parameters.final_looks if final else parameters.first_looks, stills)
    sizes = np.concatenate([a.segment.sizes[a.hits[:, SAMPLE].astype(int)] for a in answers])
    marks = np.concatenate([answer.marks for answer in answers])
    best = [seed for seed, _ in join_marks(marks, True, parameters.possible, looks, parameters)]
    try:
        with one_blas_thread():
            seen = list(_look(marks, sizes, best, query.crop, read_preview, parameters))
    except store.ModelsUnavailable:
        return answers
    if not seen:
        return answers
    rows, cosines, boxes = map(np.array, zip(*seen, strict=True))
    strengths = marks[rows, STRENGTH]
    # Poorer fits of the same things would come back, where those have been ranked lower.
    marks[np.setdiff1d(np.flatnonzero(marks[:, STRENGTH] >= strengths.min()), best), STRENGTH] = 0
    merits = strengths + parameters.similarity * cosines
    order = np.lexsort((merits, strengths >= parameters.likely))
    marks[rows[order], STRENGTH] = np.sort(strengths)
    if final:
        marks[rows, CENTRE_X:STRENGTH] = boxes
    return with_marks(answers, marks)


def _look(
    marks: np.ndarray,
    sizes: np.ndarray,
    rows: list[int],
    query: np.ndarray,
    read_preview: ReadStill,
    parameters: SearchParameters,
) -> Iterator[tuple[int, float, np.ndarray]]:
    """For each row that can be seen: its cosine, and the centre and sides of its box."""
    seen = []

    def crops() -> Iterator[np.ndarray]:
        for still in dict.fromkeys(marks[rows, START]):
            if (pixels := read_preview(int(still))) is not None:
                for row in (row for row in rows if marks[row, START] == still):
                    scale = pixels.shape[1] / sizes[row, 0]
                    x, y, width, height = (scale * marks[row, CENTRE_X:STRENGTH]).tolist()
                    if scale == 1 or width * height >= parameters.least_preview**2:
                        seen.append(row)
                        box = x - width / 2, y - height / 2, width, height
                        yield crop_with_context(pixels, box, query.shape[1::-1])

    found = in_parallel(partial(compare, template_of(query), parameters.box_temperature), crops())
    for row, (cosine, shift, scale, _) in zip(seen, found, strict=True):
        centre, sides = marks[row, CENTRE_X:STRENGTH].reshape(2, 2)
        centre, half = centre + shift * sides, scale * sides / 2
        low, high = np.maximum(centre - half, 0), np.minimum(centre + half, sizes[row])
        yield row, cosine, np.r_[(low + high) / 2, high - low]
