"""Weighs the evidence that each visit of a gallery is the person or vehicle that is sought.

A similarity means little by itself, so it is measured against those of the visit's rivals on the
same camera. Evidence is how far it exceeds what the best of so many strangers would reach. From 0
up, a visit is likely. It depends on the whole gallery, and never on what a search leaves out.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from search.recognition.gallery import Gallery, unit
from search.recognition.parameters import RecognitionParameters

CERTAIN = 6.0  # the least evidence of a visit that is known to be the one
NOT_QUITE = -0.1  # the most evidence of one that there is cause to doubt
_ALL_LISTED = 10  # visits; so few rivals cannot rule one out
_MOST_COMPARED = 500  # likely visits that are checked for being in view together


class Example(NamedTuple):
    """Views of one person or vehicle."""

    views: np.ndarray  # stored rows
    camera: int | None = None  # the gallery's, if they are known to be from one of them
    row: int | None = None  # in the gallery, of the visit that they are known to show


class Ranking(NamedTuple):
    evidence: np.ndarray  # of each entry
    least: float  # that is worth listing: most visits have less, unless there are only a few
    query: np.ndarray  # the vector that they were compared with


def rank_visits(
    gallery: Gallery,
    parameters: RecognitionParameters,
    examples: Sequence[Example],
    rejected: Sequence[Example] = (),
    may_adopt: bool = True,
) -> Ranking:
    """`examples` all show what is sought. With `may_adopt`, the first may borrow a visit."""
    count = len(gallery.entries)
    if not count:
        return Ranking(np.empty(0), 0, gallery.centres[-1])
    bar = math.sqrt(2 * math.log(count + 1)) + parameters.margin

    def evidence_of(vector: np.ndarray) -> np.ndarray:
        return _standing(gallery, gallery.vectors @ vector, parameters) - bar

    vectors = [_vector(gallery, example) for example in examples]
    barred = [example.row for example in rejected if example.row is not None]
    known = [example.row for example in examples if example.row is not None]
    ceiling = math.inf
    if may_adopt and examples[0].row is None:
        row, own = _nearest_visit(gallery, examples[0], barred)
        if (sureness := evidence_of(own)[row]) >= parameters.adopted:
            # Whatever is found through that visit is no surer than it is.
            vectors[0] = unit(own + 3 * gallery.vectors[row])
            ceiling = sureness if len(examples) == 1 else ceiling
    query = unit(np.sum(vectors, axis=0))
    evidence = evidence_of(query)
    if rejected:
        against = np.max([evidence_of(_vector(gallery, each)) for each in rejected], axis=0)
        evidence -= parameters.rejection * (against - evidence.clip(-bar / 2)).clip(0)
    if ceiling < (best := evidence.max()):
        evidence[evidence > 0] *= ceiling / best
    evidence[known] = evidence[known].clip(CERTAIN)
    evidence[barred] = evidence[barred].clip(max=NOT_QUITE)
    _doubt_companions(gallery.entries, evidence, known)
    return Ranking(evidence, -bar if count > _ALL_LISTED else -math.inf, query)


def _vector(gallery: Gallery, example: Example) -> np.ndarray:
    vector = gallery.place(example.views, example.camera)
    return vector if example.row is None else unit(vector + 3 * gallery.vectors[example.row])


def _nearest_visit(gallery: Gallery, example: Example, barred: list[int]) -> tuple[int, np.ndarray]:
    """Its row, and the example's vector. One of no known camera is tried as each visit's own."""
    if example.camera is None:
        projected = example.views.mean(axis=0, dtype=np.float32) @ gallery.projection
        tries = unit(projected - gallery.centres)[gallery.entries["camera"]]
    else:
        tries = np.broadcast_to(gallery.place(example.views, example.camera), gallery.vectors.shape)
    alike = np.einsum("ij,ij->i", tries, gallery.vectors)
    alike[barred] = -1
    row = int(alike.argmax())
    return row, tries[row]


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
    is_rival = alike < parameters.outlier
    counts, sums, squares = (np.bincount(cameras, is_rival * alike**power) for power in range(3))
    means = sums / (counts + prior)
    spreads = np.sqrt((squares + prior) / (counts + prior) - means**2)
    return (alike - means[cameras]) / spreads[cameras]


def _doubt_companions(entries: np.ndarray, evidence: np.ndarray, known: list[int]) -> None:
    """Of two visits that are in view together, only one can be the one."""
    likely = np.flatnonzero(evidence >= 0)
    likely = likely[np.lexsort((-evidence[likely], ~np.isin(likely, known)))][:_MOST_COMPARED]
    key, first, last = (entries[name][likely] for name in ("key", "first_frame", "last_frame"))
    shared = np.minimum.outer(last, last) - np.maximum.outer(first, first) + 1
    # The end of one visit may overlap the start of the next, where a track was broken.
    is_together = (key[:, None] == key) & (4 * shared > np.minimum.outer(*[last - first] * 2))
    stands = np.ones(len(likely), bool)
    for at, row in enumerate(likely):
        if row not in known and (is_together[at, :at] & stands[:at]).any():
            stands[at], evidence[row] = False, NOT_QUITE - 1 / (1 + evidence[row])
