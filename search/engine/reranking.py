"""Looks again at the best matches in a folder of stills, with the pretrained backbone.

Patches fit only what is rigid, so a tattoo round a limb gets a box on a part of it. The backbone's
features survive such changes, and say which nearby box looks most like the query, and how much.
But they take one face for another, so matches only trade scores, and none becomes likely by them.
"""

from collections.abc import Iterator
from functools import cache, partial
from typing import NamedTuple

import numpy as np
from threadpoolctl import ThreadpoolController

from indexing.engine.threads import as_they_come
from indexing.networks import store
from indexing.networks.backbone import quick_features
from search.engine.marks import CENTRE_X, START, STRENGTH
from search.engine.parameters import SearchParameters
from search.engine.rendering import CONTEXT, ReadStill, crop_with_context
from search.engine.segment_search import SegmentResult, with_marks
from search.engine.sightings import join_marks
from search.engine.views import Query

# Each side of a box is tried at every shift, in its own lengths, and every scale.
_SHIFTS, _SCALES = (-0.3, -0.15, 0, 0.15, 0.3), (0.75, 0.87, 1, 1.17, 1.37, 1.6)
_SPANS = np.array([(shift, scale) for shift in _SHIFTS for scale in _SCALES])
_UNMOVED = _SPANS.tolist().index([0, 1])
_CELLS = 3  # across a box and down it, in each of which the features are averaged
_BLUR = 0.28  # of a cell's side
_EPSILON = 1e-9
_libraries = cache(ThreadpoolController)


class _Template(NamedTuple):
    cells: np.ndarray  # (_CELLS ** 2, channels), of unit length
    mean: np.ndarray  # of the query's crop. It is taken from all features.


def rerank(
    answers: list[SegmentResult],
    query: Query,
    read_still: ReadStill,
    parameters: SearchParameters,
    *,
    final: bool,
) -> list[SegmentResult]:
    """One folder's answers, in a better order. The `final` look goes deeper, and moves boxes."""
    if query.breadth > 1 or store.missing():  # the features do not survive a turn
        return answers
    stills = sum(len(answer.segment.frames) for answer in answers)
    looks = min(parameters.final_looks if final else parameters.first_looks, stills)
    marks = np.concatenate([answer.marks for answer in answers])
    best = [seed for seed, _ in join_marks(marks, True, parameters.possible, looks, parameters)]
    try:
        with _libraries().limit(limits=1, user_api="blas"):  # its threads would fight with ours
            seen = list(_look(marks, best, query.crop, read_still, parameters))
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
    rows: list[int],
    query: np.ndarray,
    read_still: ReadStill,
    parameters: SearchParameters,
) -> Iterator[tuple[int, float, np.ndarray]]:
    """For each row whose still can be read: its cosine, and the centre and sides of its box."""
    sizes = {}

    def crops() -> Iterator[np.ndarray]:
        for still in dict.fromkeys(marks[rows, START]):
            if (pixels := read_still(int(still))) is not None:
                for row in (row for row in rows if marks[row, START] == still):
                    sizes[row] = pixels.shape[1::-1]
                    x, y, width, height = marks[row, CENTRE_X:STRENGTH].tolist()
                    box = x - width / 2, y - height / 2, width, height
                    yield crop_with_context(pixels, box, query.shape[1::-1])

    found = list(as_they_come(partial(_best_box, _template(query), parameters), crops()))
    for (row, size), (cosine, shift, scale) in zip(sizes.items(), found, strict=True):
        centre, sides = marks[row, CENTRE_X:STRENGTH].reshape(2, 2)
        centre, half = centre + shift * sides, scale * sides / 2
        low, high = np.maximum(centre - half, 0), np.minimum(centre + half, size)
        yield row, cosine, np.r_[(low + high) / 2, high - low]


def _template(crop: np.ndarray) -> _Template:
    features = quick_features(crop)
    mean = features.mean(axis=(0, 1))
    down, across = (_pooling(places)[_UNMOVED] for places in features.shape[:2])
    cells = np.kron(down, across) @ (features - mean).reshape(-1, len(mean))
    return _Template(cells / (np.linalg.norm(cells) + _EPSILON), mean)


def _best_box(
    template: _Template, parameters: SearchParameters, crop: np.ndarray
) -> tuple[float, np.ndarray, np.ndarray]:
    """The best cosine of any box, and the shift and the scale of the good ones' mean, as x, y.

    Pooling is linear, so it is applied to the features' products, which are far fewer.
    """
    features = quick_features(crop) - template.mean
    rows, columns = features.shape[:2]
    features, down, across = features.reshape(rows * columns, -1), _pooling(rows), _pooling(columns)

    def pooled(products: np.ndarray, down: np.ndarray, across: np.ndarray) -> np.ndarray:
        products = products.reshape(down.shape[1], across.shape[1], rows, columns).swapaxes(1, 2)
        down, across = down.reshape(len(down), -1), across.reshape(len(across), -1)
        return down @ products.reshape(down.shape[1], -1) @ across.T

    squares = pooled(features @ features.T, down.mT @ down, across.mT @ across)
    cosines = pooled(template.cells @ features.T, down, across) / np.sqrt(squares.clip(_EPSILON))
    weights = np.exp((cosines - cosines.max()) / parameters.box_temperature)
    shift, scale = (np.array([weights.sum(axis=0), weights.sum(axis=1)]) @ _SPANS / weights.sum()).T
    return float(cosines.max()), shift, scale


@cache
def _pooling(places: int) -> np.ndarray:
    """(spans, cells, places): the weight of each place along one side of a crop."""
    shifts, scales = _SPANS.T[..., None, None]
    along = (((np.arange(places) + 0.5) / places - 0.5) * CONTEXT - shifts) / scales
    cells = (np.arange(_CELLS)[:, None] + 0.5) / _CELLS - 0.5
    covered = ((0.5 - abs(along)) * scales * places / CONTEXT + 0.5).clip(0, 1)
    weights = covered * np.exp(-0.5 * ((along - cells) * _CELLS / _BLUR) ** 2) + _EPSILON
    return (weights / weights.sum(axis=2, keepdims=True)).astype(np.float32)
