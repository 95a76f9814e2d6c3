"""Finds, by the pretrained backbone's features, which box in a crop looks most like a template."""

from contextlib import AbstractContextManager
from functools import cache
from typing import NamedTuple

import numpy as np
from threadpoolctl import ThreadpoolController

from indexing.networks.backbone import quick_features
from search.engine.rendering import CONTEXT

# Each side of a box is tried at every shift, in its own lengths, and every scale.
_SHIFTS, _SCALES = (-0.3, -0.15, 0, 0.15, 0.3), (0.75, 0.87, 1, 1.17, 1.37, 1.6)
_SPANS = np.array([(shift, scale) for shift in _SHIFTS for scale in _SCALES])
_UNMOVED = _SPANS.tolist().index([0, 1])
_CELLS = 3  # across a box and down it, in each of which the features are averaged
_BLUR = 0.28  # of a cell's side
_EPSILON = 1e-9
_libraries = cache(ThreadpoolController)


class Template(NamedTuple):
    cells: np.ndarray  # (_CELLS ** 2, channels)
    mean: np.ndarray  # of its crop. It is taken from all features.


class Comparison(NamedTuple):
    cosine: float  # of the best box
    # Of the good boxes' mean, as x and y, in the sides of the crop's own box
    shift: np.ndarray
    scale: np.ndarray
    seen: Template  # of the best box


def one_blas_thread() -> AbstractContextManager[object]:
    """The products here are small, and more threads would only fight with the search's own."""
    return _libraries().limit(limits=1, user_api="blas")


def template_of(crop: np.ndarray) -> Template:
    """Of the box in the middle of a `crop_with_context`. Raises ModelsUnavailable."""
    return _template(quick_features(crop), _UNMOVED, _UNMOVED)


def _template(features: np.ndarray, span_down: int, span_across: int) -> Template:
    rows, columns, channels = features.shape
    weights = np.kron(_pooling(rows)[span_down], _pooling(columns)[span_across])
    mean = features.mean(axis=(0, 1))
    return Template(weights @ features.reshape(-1, channels) - mean, mean)


def compare(template: Template, temperature: float, crop: np.ndarray) -> Comparison:
    """A box whose cosine is lower by `temperature` counts 1 / e as much.

    Pooling is linear, so it is applied to the features' products, which are far fewer.
    """
    maps = quick_features(crop)
    rows, columns = maps.shape[:2]
    features = (maps - template.mean).reshape(rows * columns, -1)
    down, across = _pooling(rows), _pooling(columns)

    def pooled(products: np.ndarray, down: np.ndarray, across: np.ndarray) -> np.ndarray:
        products = products.reshape(down.shape[1], across.shape[1], rows, columns).swapaxes(1, 2)
        down, across = down.reshape(len(down), -1), across.reshape(len(across), -1)
        return down @ products.reshape(down.shape[1], -1) @ across.T

    squares = pooled(features @ features.T, down.mT @ down, across.mT @ across)
    lengths = np.sqrt((squares * np.square(template.cells).sum()).clip(_EPSILON))
    cosines = pooled(template.cells @ features.T, down, across) / lengths
    weights = np.exp((cosines - cosines.max()) / temperature)
    shift, scale = (np.array([weights.sum(axis=0), weights.sum(axis=1)]) @ _SPANS / weights.sum()).T
    seen = _template(maps, *divmod(int(cosines.argmax()), len(_SPANS)))
    return Comparison(float(cosines.max()), shift, scale, seen)


@cache
def _pooling(places: int) -> np.ndarray:
    """(spans, cells, places): the weight of each place along one side of a crop."""
    shifts, scales = _SPANS.T[..., None, None]
    along = (((np.arange(places) + 0.5) / places - 0.5) * CONTEXT - shifts) / scales
    cells = (np.arange(_CELLS)[:, None] + 0.5) / _CELLS - 0.5
    covered = ((0.5 - abs(along)) * scales * places / CONTEXT + 0.5).clip(0, 1)
    weights = covered * np.exp(-0.5 * ((along - cells) * _CELLS / _BLUR) ** 2) + _EPSILON
    return (weights / weights.sum(axis=2, keepdims=True)).astype(np.float32)
