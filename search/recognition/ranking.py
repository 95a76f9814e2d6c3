"""Weighs the evidence that each visit of a gallery is the person or vehicle that is sought.

A similarity means little by itself, so it is measured against those of the visit's rivals on the
same camera. Evidence is how far it exceeds what the best of so many strangers would reach. From 0
up, a visit is likely. It depends on the whole gallery, and never on what a search leaves out.

Someone who is absent still has a best match, which may stand out among a few rivals. So a likely
visit must also be close to the query in plain terms, as they are stored.
"""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from search.recognition.gallery import Gallery, plain, unit
from search.recognition.parameters import RecognitionParameters

CERTAIN = 6.0  # the least evidence of a visit that is known to be the one
_ALL_LISTED = 10  # visits; so few rivals cannot rule one out
_LEAST_CHECKED, _MOST_CHECKED = 200, 1000  # of the best visits, for closeness
_NEAR_PRIOR = 2  # visits' worth of `far` in what is near on a camera
_VISIT_WEIGHT = 3  # of a visit's views, beside one picture of it


class Example(NamedTuple):
    """Views of one person or vehicle."""

    views: np.ndarray  # stored rows
    camera: int | None = None  # the gallery's, if they are known to be from one of them
    row: int | None = None  # in the gallery, of the visit that they are known to show


class Ranking(NamedTuple):
    evidence: np.ndarray  # of each entry
    least: float  # that is worth listing: half of the visits have less, unless there are few
    query: np.ndarray  # the vector that they were compared with


def doubted(evidence: np.ndarray) -> np.ndarray:
    """Just short of likely, and in the same order."""
    return np.where(evidence < -0.5, evidence, -0.5 / (1.5 + evidence.clip(-0.5)))


class Recogniser:
    """`views_of` gives the stored views of a row of the gallery."""

    def __init__(
        self,
        gallery: Gallery,
        group: str,
        parameters: RecognitionParameters,
        views_of: Callable[[int], np.ndarray],
    ) -> None:
        self._gallery, self._parameters, self._views_of = gallery, parameters, views_of
        self._group, self._count = group, len(gallery.entries)
        self._bar = _best_of(self._count) + parameters.margin

    def rank(
        self, examples: Sequence[Example], rejected: Sequence[Example] = (), may_adopt: bool = True
    ) -> Ranking:
        """With `may_adopt`, the first example borrows the views of a visit that stands out."""
        if not self._count:
            return Ranking(np.empty(0), 0, self._gallery.centres[-1])
        known, barred = (
            [e.row for e in each if e.row is not None] for each in (examples, rejected)
        )
        ceiling = math.inf
        if may_adopt and examples[0].row is None:
            first, sureness = self._adopt(examples[0], barred)
            if first.row is not None and len(examples) == 1:
                ceiling = sureness  # whatever is found through that visit is no surer than it is
            examples = [first, *examples[1:]]
        query = unit(np.sum([self._vector(each) for each in examples], axis=0))
        evidence = self._evidence(query)
        self._check_closeness(evidence, examples)
        if rejected:
            against = np.max([self._evidence(self._vector(each)) for each in rejected], axis=0)
            evidence -= self._parameters.rejection * (against - evidence.clip(-self._bar / 2)).clip(
                0
            )
        if ceiling < 0:
            evidence = doubted(evidence)
        elif ceiling < (best := evidence.max()):
            evidence[evidence > 0] *= ceiling / best
        evidence[known] = evidence[known].clip(CERTAIN)
        evidence[barred] = doubted(evidence[barred])
        _doubt_companions(self._gallery.entries, evidence, known)
        return Ranking(evidence, -self._bar if self._count > _ALL_LISTED else -math.inf, query)

    def _vector(self, example: Example) -> np.ndarray:
        vector = self._gallery.place(example.views, example.camera)
        if example.row is None:
            return vector
        return unit(vector + _VISIT_WEIGHT * self._gallery.vectors[example.row])

    def _evidence(self, query: np.ndarray) -> np.ndarray:
        return _standing(self._gallery, self._gallery.vectors @ query, self._parameters) - self._bar

    def _adopt(self, example: Example, barred: list[int]) -> tuple[Example, float]:
        """With its best visit and the evidence for that, if it stands out or is very close."""
        gallery = self._gallery
        cameras = gallery.entries["camera"]
        if example.camera is None:  # it is tried as a picture from each visit's own camera
            projected = example.views.mean(axis=0, dtype=np.float32) @ gallery.projection
            placed = unit(projected - gallery.centres)
            starts = np.flatnonzero(np.diff(cameras, prepend=-1))
            runs = zip(cameras[starts], np.split(gallery.vectors, starts[1:]), strict=True)
            alike = np.concatenate([vectors @ placed[camera] for camera, vectors in runs])
        else:
            alike = gallery.vectors @ self._vector(example)
        alike[barred] = -1
        row = int(alike.argmax())
        tried = example._replace(camera=int(cameras[row])) if example.camera is None else example
        evidence = self._evidence(self._vector(tried))
        stands_out = evidence[row] >= 0
        self._check_closeness(evidence, [example], np.array([row]))
        is_adopted = (stands_out or evidence[row] >= 0) and row not in barred
        return tried._replace(row=row) if is_adopted else example, evidence[row]

    def _check_closeness(
        self, evidence: np.ndarray, examples: Sequence[Example], rows: np.ndarray | None = None
    ) -> None:
        """Doubts what stands out but is not close. What is very close need not stand out."""
        parameters = self._parameters
        if rows is None:
            count = min(max((evidence >= 0).sum(), _LEAST_CHECKED), _MOST_CHECKED, self._count)
            rows = np.argpartition(-evidence, count - 1)[:count]
        views = [self._views_of(row) for row in rows.tolist()]
        theirs = np.array([self._plain(each) for each in views])
        # In poor light everyone is very close, but a visit's own views are closer still.
        reach = parameters.own_spread * np.array(list(map(self._spread, views, theirs)))
        cameras = self._gallery.entries["camera"][rows]
        scarcity = parameters.few / (self._count + parameters.few)

        is_close, closest = np.zeros(len(rows), bool), np.zeros(len(rows))
        for example in examples:
            # One camera makes everyone more alike. A picture may be from any.
            is_same_camera = (cameras == example.camera) | (example.camera is None)
            needed = parameters.same_camera * is_same_camera + parameters.scarce * scarcity
            looks = [(self._plain(example.views), 0.0)]
            if example.row is not None:
                looks.append((self._plain(self._views_of(example.row)), parameters.pooled))
            for look, discount in looks:
                distances = (1 - theirs @ look).clip(1e-6)
                closeness = np.log(parameters.far / distances)
                wanted = self._wanted(look, example.camera, distances, cameras)
                is_close |= (closeness >= needed) & (evidence[rows] >= wanted)
                closest = np.maximum(closest, (closeness - discount) * (distances <= reach))
        surplus = closest - parameters.very_close + parameters.leeway * scarcity
        standing = np.where(surplus > 0, np.maximum(evidence[rows], surplus), evidence[rows])
        is_likely = (is_close & (standing >= 0)) | (surplus > 0)
        evidence[rows] = np.where(is_likely, standing, doubted(standing))

    def _wanted(
        self, look: np.ndarray, camera: int | None, distances: np.ndarray, cameras: np.ndarray
    ) -> np.ndarray:
        """The evidence that visits need: the more, the less they are nearer than strangers are.

        How alike strangers look depends on the camera, of which few visits say little. Between two
        cameras, plain distances say little too.
        """
        parameters, counts = self._parameters, self._gallery.counts[cameras]
        trust = counts / (counts + _NEAR_PRIOR)
        usual = 1 - self._gallery.usual[cameras] @ look
        near = trust * parameters.near * usual + (1 - trust) * parameters.far
        wanted = parameters.remoteness * np.log(distances / near)
        if camera is None:
            return wanted.clip(max=parameters.unknown_camera)
        return np.where(cameras == camera, wanted, parameters.other_camera)

    def _spread(self, views: np.ndarray, mean: np.ndarray) -> float:
        """How far a further view would be from the mean of these. One alone cannot tell."""
        if (count := len(views)) < 2:
            return math.inf
        return float(1 - (plain(views, self._group) @ mean).mean()) * (count + 1) / (count - 1)

    def _plain(self, views: np.ndarray) -> np.ndarray:
        return plain(views.mean(axis=0, dtype=np.float32), self._group)


def _best_of(count: int) -> float:
    """About the most that any of so many normal scores reaches."""
    return math.sqrt(2 * math.log(count + 1))


def _standing(gallery: Gallery, alike: np.ndarray, parameters: RecognitionParameters) -> np.ndarray:
    """In standard deviations of each camera's rivals, of which few say little."""
    alike = alike - parameters.hubness * gallery.hubness
    cameras, prior = gallery.entries["camera"], parameters.camera_prior
    trust = len(alike) / (len(alike) + prior)
    middle = np.median(alike)
    # Only those below the middle are surely strangers.
    below = np.square(alike[alike <= middle] - middle).mean()
    spread = math.sqrt(trust * below + (1 - trust) * parameters.usual_spread**2)
    alike = (alike - trust * middle) / spread
    is_rival = alike < _best_of(len(alike)) + parameters.outlier
    counts, sums, squares = (np.bincount(cameras, is_rival * alike**power) for power in range(3))
    means = sums / (counts + prior)
    spreads = np.sqrt((squares + prior) / (counts + prior) - means**2)
    return (alike - means[cameras]) / spreads[cameras]


def _doubt_companions(entries: np.ndarray, evidence: np.ndarray, known: list[int]) -> None:
    """Of two visits that are in view together, only one can be the one."""
    likely = np.flatnonzero(evidence >= 0)
    likely = likely[np.lexsort((-evidence[likely], ~np.isin(likely, known)))][:_MOST_CHECKED]
    key, first, last = (entries[name][likely] for name in ("key", "first_frame", "last_frame"))
    shared = np.minimum.outer(last, last) - np.maximum.outer(first, first) + 1
    # The end of one visit may overlap the start of the next, where a track was broken.
    is_together = (key[:, None] == key) & (4 * shared > np.minimum.outer(*[last - first] * 2))
    stands = np.ones(len(likely), bool)
    for at, row in enumerate(likely):
        if row not in known and (is_together[at, :at] & stands[:at]).any():
            stands[at], evidence[row] = False, doubted(evidence[row])
