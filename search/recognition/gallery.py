"""The visits of some cases, in a space where a camera and a turn of the body matter little.

Nothing is learnt from labels or from other footage. Each camera's mean is subtracted, which takes
away its light and its background. Then the vectors are whitened: a direction counts less if one
visit's views vary along it, or if everybody does.
"""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from indexing.engine.threads import as_they_come
from indexing.networks import appearance
from indexing.networks.kinds import Kind
from indexing.tracking.packing import evenly
from indexing.tracking.vector_file import VISIT, VisitVectors
from search.recognition.parameters import RecognitionParameters

VERSION = 2  # raise it when a cached gallery would come out differently
ENTRY = np.dtype([("key", "<i8"), ("number", "<i4"), ("camera", "<i4"), *VISIT.descr])
_CHUNK = 1024  # visits
_USUAL = 32  # visits of each source, from which its camera's usual look is taken


class GallerySource(NamedTuple):
    key: int
    camera: int  # counted from 0
    visits: VisitVectors


class Gallery(NamedTuple):
    entries: np.ndarray  # of ENTRY, by key and then number
    vectors: np.ndarray  # (entries, components), each of unit length
    hubness: np.ndarray  # how like its nearest neighbours each is
    projection: np.ndarray  # (DIMENSIONS, components), from stored rows
    inverse: np.ndarray  # (components, DIMENSIONS), back to them
    centres: np.ndarray  # each camera's projected mean, and last the whole gallery's
    usual: np.ndarray  # each camera's mean of `plain` vectors
    counts: np.ndarray  # of each camera's visits

    def place(self, rows: np.ndarray, camera: int | None) -> np.ndarray:
        """The unit vector of stored views of one thing, from a camera that may be unknown."""
        centre = self.centres[-1 if camera is None else camera]
        return unit(rows.mean(axis=0, dtype=np.float32) @ self.projection - centre)

    def rows_of(self, key: int) -> tuple[int, int]:
        """The first of a source's entries, and one past the last."""
        return bisect_left(self.entries["key"], key), bisect_right(self.entries["key"], key)

    def row_of(self, key: int, number: int) -> int:
        return bisect_left(self.entries["number"], number, *self.rows_of(key))


def unit(vectors: np.ndarray) -> np.ndarray:
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True).clip(1e-9)


def plain(means: np.ndarray, group: str) -> np.ndarray:
    """Unit vectors of the means of stored views, with nothing taken away."""
    return unit(means * appearance.scales(group))


def build_gallery(
    sources: Sequence[GallerySource],
    group: str,
    parameters: RecognitionParameters,
    on_progress: Callable[[], None] = lambda: None,
) -> Gallery:
    """Of the sources' people, or of their vehicles. Sources come in order of key."""
    parts = [_entries(source, group) for source in sources]
    entries = np.concatenate([np.empty(0, ENTRY), *parts])
    cameras = max((source.camera for source in sources), default=-1) + 1
    by_key = {source.key: source.visits for source in sources}
    sample = entries[evenly(len(entries), parameters.sample)]
    views = [views_of(by_key[key], number) for key, number in sample[["key", "number"]].tolist()]
    projection, inverse = _whitening(views, sample["camera"], appearance.scales(group), parameters)
    chunks = [
        (source.visits, part["number"][start : start + _CHUNK])
        for source, part in zip(sources, parts, strict=True)
        for start in range(0, len(part), _CHUNK)
    ]
    vectors, at = np.empty((len(entries), projection.shape[1]), np.float32), 0
    for projected in as_they_come(lambda chunk: _mean_views(*chunk) @ projection, chunks):
        vectors[at : at + len(projected)] = projected
        at += len(projected)
        on_progress()
    centres = _centres(vectors, entries["camera"], cameras, parameters)
    for start in range(0, len(entries), _CHUNK):
        rows = slice(start, start + _CHUNK)
        vectors[rows] = unit(vectors[rows] - centres[entries["camera"][rows]])
    hubness = _hubness(vectors, parameters)
    counts = np.bincount(entries["camera"], minlength=cameras)
    usual = np.zeros((cameras, appearance.DIMENSIONS), np.float32)
    for source, part in zip(sources, parts, strict=True):
        if len(part):
            means = _mean_views(source.visits, part["number"][evenly(len(part), _USUAL)])
            usual[source.camera] += plain(means, group).mean(axis=0) * len(part)
    usual /= counts.clip(1)[:, None]
    return Gallery(entries, vectors, hubness, projection, inverse, centres, usual, counts)


def _entries(source: GallerySource, group: str) -> np.ndarray:
    table = source.visits.table
    numbers = np.flatnonzero(np.array([kind.group == group for kind in Kind])[table["kind"]])
    entries = np.empty(len(numbers), ENTRY)
    entries["key"], entries["number"], entries["camera"] = source.key, numbers, source.camera
    for name in VISIT.names or ():
        entries[name] = table[name][numbers]
    return entries


def views_of(visits: VisitVectors, number: int) -> np.ndarray:
    return visits.vectors[slice(*visits.owner.searchsorted([number, number + 1]))]


def _mean_views(visits: VisitVectors, numbers: np.ndarray) -> np.ndarray:
    starts = visits.owner.searchsorted(numbers)
    counts = visits.owner.searchsorted(numbers, "right") - starts
    sums = visits.vectors[starts].astype(np.uint16)
    for view in range(1, counts.max()):
        rows = slice(None) if counts.min() > view else counts > view
        sums[rows] += visits.vectors[starts[rows] + view]
    return sums / counts[:, None].astype(np.float32)


def _centres(
    vectors: np.ndarray, cameras: np.ndarray, count: int, parameters: RecognitionParameters
) -> np.ndarray:
    """A camera with few visits gets mostly the case's mean: its own would be those very people."""
    from scipy.sparse import csr_array  # slow to load, and a search for a pattern needs none

    ones = np.ones(len(cameras), np.float32)
    members = csr_array((ones, (cameras, np.arange(len(cameras)))), (count + 1, len(cameras)))
    sums, counts = members @ vectors, members @ ones
    whole = sums.sum(axis=0) / (len(vectors) + parameters.case_prior)
    return (sums + parameters.camera_prior * whole) / (counts[:, None] + parameters.camera_prior)


def _whitening(
    views: Sequence[np.ndarray],
    cameras: np.ndarray,
    scales: np.ndarray,
    parameters: RecognitionParameters,
) -> tuple[np.ndarray, np.ndarray]:
    """The projection and its inverse, from the stored views of some visits."""
    if not views:
        return np.zeros((len(scales), 1), np.float32), np.zeros((1, len(scales)), np.float32)
    owner = np.repeat(np.arange(len(views)), [len(each) for each in views])
    means = np.array([each.mean(axis=0, dtype=np.float32) for each in views]) * scales
    within = np.concatenate(views) * scales - means[owner]
    between = (means - _centres(means, cameras, cameras.max() + 1, parameters)[cameras])[owner]
    trust = parameters.between * len(views) / (len(views) + parameters.few)
    # In stills, one person is many visits, and their spread is the very thing to keep.
    trust *= 1 - parameters.stills * np.mean([len(each) == 1 for each in views])
    variances, axes = _principal_axes(within + trust * between, parameters.components)
    total = np.square(within).sum() + np.square(between).sum()
    spreads = np.sqrt(variances + parameters.damping * total / parameters.components + 1e-9)
    inverse = np.divide(
        axes * spreads, scales[:, None], np.zeros_like(axes), where=scales[:, None] > 0
    )
    return axes / spreads * scales[:, None], np.ascontiguousarray(inverse.T)


def _principal_axes(rows: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray]:
    """Sums of squares, and axes as columns, by subspace iteration (Halko and others, 2011)."""
    basis = rows[evenly(len(rows), count)].T
    for _ in range(2 if len(rows) > count else 0):
        basis = rows.T @ (rows @ np.linalg.qr(basis)[0])
    basis = np.linalg.qr(basis)[0]
    inside = rows @ basis
    variances, turn = np.linalg.eigh(inside.T @ inside)
    return variances.clip(0), basis @ turn


def _hubness(vectors: np.ndarray, parameters: RecognitionParameters) -> np.ndarray:
    """The mean similarity to the nearest of some other visits (Conneau and others, 2018)."""
    references, nearest = evenly(len(vectors), parameters.references), parameters.neighbours
    hubness = np.zeros(len(vectors), np.float32)
    if len(references) <= nearest:
        return hubness
    for start in range(0, len(vectors), _CHUNK):
        rows = np.arange(start, min(start + _CHUNK, len(vectors)))
        alike = vectors[rows] @ vectors[references].T
        alike[rows[:, None] == references] = -1
        hubness[rows] = np.sort(alike, axis=1)[:, -nearest:].mean(axis=1)
    trust = len(vectors) / (len(vectors) + parameters.few)
    return (hubness - np.median(hubness)) * trust
