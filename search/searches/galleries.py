"""The gallery of a search's cases. It is cached for as long as they have the same visits."""

import hashlib
import zlib
from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager, nullcontext, suppress
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple
from zipfile import BadZipFile

from indexing.media.tables import load_table, save_table
from indexing.models import Video, VisitIndex, VisitJob
from indexing.networks.appearance import LAYOUTS
from indexing.storage import galleries_folder, locked
from indexing.tracking.vector_file import DamagedVisits, VisitVectors
from search.models import SearchJob
from search.recognition.gallery import VERSION, Gallery, GallerySource, build_gallery
from search.recognition.parameters import PARAMETERS


class CaseGallery(NamedTuple):
    gallery: Gallery  # whose keys are the ids of videos
    indexes: dict[int, VisitIndex]  # that it was made from, by video
    cameras: dict[int, int]  # its number for each video's


def gallery_of(
    indexes: Mapping[int, VisitIndex],
    group: str,
    on_progress: Callable[[], None] = lambda: None,
    lock: Callable[[str], AbstractContextManager[object]] = locked,
) -> CaseGallery:
    """Of the indexes, each with its video, that can be read."""
    indexes = dict(sorted(indexes.items()))
    if gallery := _cached(_path(indexes, group)):
        return CaseGallery(gallery, indexes, _cameras(indexes))
    opened: dict[int, VisitVectors] = {}
    for key, index in indexes.items():
        on_progress()
        with suppress(DamagedVisits):
            opened[key] = index.vectors()
    indexes = {key: indexes[key] for key in opened}
    path, cameras = _path(indexes, group), _cameras(indexes)
    with lock(f"gallery-{path.parent.name[:2]}"):
        if not (gallery := _cached(path)):
            sources = [GallerySource(key, cameras[key], visits) for key, visits in opened.items()]
            gallery = build_gallery(sources, group, PARAMETERS[group], on_progress)
            with suppress(OSError):  # a full disk only makes the next search slow
                for outdated in path.parent.glob("*.npz"):
                    outdated.unlink()
                save_table(path, gallery._asdict())
    return CaseGallery(gallery, indexes, cameras)


def prepare_galleries(case: int) -> None:
    """A task: make those of the case alone and as it was last searched, once its visits settle."""
    if VisitJob.objects.unfinished().filter(index__video__case=case).exists():
        return  # the last of them sends this again
    latest = SearchJob.objects.filter(cases=case, sought__in=PARAMETERS).first()
    searched = latest.cases.values_list("pk", flat=True) if latest else [case]
    for cases in {frozenset([case]), frozenset(searched)}:
        usable = VisitIndex.objects.usable().filter(video__case__in=cases).select_related("video")
        for group in PARAMETERS:
            # A search must not wait behind a worker of the lowest priority.
            gallery_of({each.video_id: each for each in usable}, group, lock=nullcontext)


def _cameras(indexes: Mapping[int, VisitIndex]) -> dict[int, int]:
    """Footage with no camera's name is taken to be from one of its own."""
    numbers: dict[object, int] = {}

    def number(video: Video) -> int:
        return numbers.setdefault((video.case_id, video.camera or video.pk), len(numbers))

    return {key: number(index.video) for key, index in indexes.items()}


def _path(indexes: Mapping[int, VisitIndex], group: str) -> Path:
    def digest(*facts: object) -> str:
        return hashlib.sha256(repr(facts).encode()).hexdigest()[:24]

    cases = sorted({index.video.case_id for index in indexes.values()})
    contents = [index.sha256 for index in indexes.values()], _cameras(indexes)
    name = digest(VERSION, PARAMETERS[group], LAYOUTS[group], contents)
    return galleries_folder() / digest(cases, group) / f"{name}.npz"


def _cached(path: Path) -> Gallery | None:
    try:
        return _load(path, path.stat().st_ctime_ns)
    except (OSError, BadZipFile, EOFError, RuntimeError, TypeError, ValueError, zlib.error):
        return None


@lru_cache(maxsize=4)
def _load(path: Path, _version: int) -> Gallery:
    return Gallery(**load_table(path))
