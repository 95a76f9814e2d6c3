"""Who passed through a zone in one source. Each answer is cached for its outline and its index."""

import hashlib
from collections.abc import Iterator

import numpy as np
from django.db.models import QuerySet

from indexing.footage.paths import VisitSteps, coming_near, read_steps
from indexing.models import Visit, VisitIndex
from indexing.networks.kinds import Kind
from indexing.outlines import Paths, find_passes
from indexing.storage import cached
from search.models import Zone

VERSION = 1  # it goes up when cached passes should be found again
KINDS = list(Kind)

STORED_PASS = np.dtype(
    [
        ("visit", "<i8"),
        ("kind", "i1"),  # an index into KINDS
        ("frame", "<i4"),  # the first after it came in or crossed
        ("start", "<f8"),  # seconds of the video
        ("end", "<f8"),
        ("in_view", "<f8"),  # the length of the whole visit
        ("came_from", "i1"),
        ("went_to", "i1"),
    ]
)

_INSET = 0.01  # pixels
_FAR = 1e9


class IndexReplaced(Exception):
    """While it was being read, so that some of its visits may have been missed."""


def passes_in(zone: Zone, index: VisitIndex) -> np.ndarray:
    """Rows of STORED_PASS. Raises IndexReplaced."""

    def find() -> bytes:
        content = b"".join(each.tobytes() for each in _find(zone, index))
        if not VisitIndex.objects.filter(pk=index.pk).exists():
            raise IndexReplaced
        return content

    key = repr((VERSION, zone.shares, zone.size, index.pk, index.finished))
    name = f"passes-{hashlib.sha256(key.encode()).hexdigest()[:24]}"
    return np.frombuffer(cached(index.video.cache_folder / name, find).read_bytes(), STORED_PASS)


def _find(zone: Zone, index: VisitIndex) -> Iterator[np.ndarray]:
    video, shares = index.video, np.array(zone.shares)
    visits: QuerySet[Visit] = index.visits.all()
    if video.is_stills:
        listed = video.stills.values_list("width", "height")
        sizes = np.array([(width or 1, height or 1) for width, height in listed])
    else:
        sizes = np.array([(video.width, video.height)])
        # Feet beyond the picture count as on its edge.
        reach = np.select([shares == 0, shares == 1], [-_FAR, _FAR], shares * sizes)
        visits = coming_near(visits, reach)
    kinds = dict(visits.values_list("pk", "kind"))
    for batch in read_steps(visits):
        own_sizes = sizes[batch.steps["frame"]] if video.is_stills else sizes
        found = find_passes(zone.points, _on_picture(batch.paths, own_sizes, zone.size))
        rows = _timed(found, batch)
        rows["kind"] = [KINDS.index(Kind(kinds[pk])) for pk in rows["visit"].tolist()]
        yield rows


def _on_picture(paths: Paths, sizes: np.ndarray, size: tuple[int, int]) -> Paths:
    """As they would lie on a picture of that size."""
    scales = np.divide(size, sizes)
    feet = (paths.feet * scales).clip(_INSET, np.subtract(size, _INSET))
    return Paths(paths.owners, feet, paths.heights * scales[:, 1])


def _timed(found: np.ndarray, batch: VisitSteps) -> np.ndarray:
    rows, times = np.empty(len(found), STORED_PASS), batch.steps["time"]
    rows["visit"], rows["came_from"], rows["went_to"] = (
        found[name] for name in ("path", "came_from", "went_to")
    )
    rows["frame"] = batch.steps["frame"][np.ceil(found["start"] - 1e-4).astype(int)]
    for name in ("start", "end"):
        rows[name] = np.interp(found[name], np.arange(len(times)), times).round(3)
    edges = np.flatnonzero(np.diff(batch.visits, prepend=-1, append=-1))
    after = edges.searchsorted(found["start"], "right")
    rows["in_view"] = (times[edges[after] - 1] - times[edges[after - 1]]).round(3)
    return rows
