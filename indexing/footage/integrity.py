"""Checks a video's stored files against the hashes that they had when they were written."""

import os
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple

from indexing.batches import on_threads
from indexing.models import Segment, Video, VisitIndex
from indexing.storage import original_path, sha256_of

VISITS = "visits"


class Fault(NamedTuple):
    what: str
    path: Path
    state: str
    remedy: str | None  # the profile whose indexing would mend it, or VISITS. None for an original.


File = tuple[str, Path, str, str | None]  # what, path, hash, remedy


def faults_of(videos: Iterable[Video]) -> defaultdict[Video, list[Fault]]:
    """The files are hashed on every core."""

    state_of = cache(_state)  # the sources of one file or zip share it

    def check(owned: tuple[Video, File]) -> tuple[Video, Fault]:
        video, (what, path, sha256, remedy) = owned
        return video, Fault(what, path, state_of(path, sha256), remedy)

    faults = defaultdict(list)
    files = ((video, file) for video in videos for file in _files(video))
    for video, fault in on_threads(check, files, os.cpu_count() or 1):
        if fault.state:
            faults[video].append(fault)
    return faults


def _files(video: Video) -> Iterator[File]:
    if video.is_stills:
        for name, sha256 in video.stills.values_list("name", "sha256").iterator():
            yield f"the original of {name}", original_path(sha256), sha256, None
    else:
        yield "the original", video.original, video.sha256, None
    if sha256 := video.archive_sha256:
        yield "the zip that it came in", original_path(sha256), sha256, None
    if video.survey_sha256:
        yield "the frame table", video.survey_path, video.survey_sha256, video.forest.profile
    for segment in Segment.objects.filter(forest__video=video).select_related("forest__video"):
        forest = segment.forest
        path = forest.folder / segment.file_name
        yield f"the {forest.profile} index", path, segment.sha256, forest.profile
    for index in video.visit_indexes.filter(status=VisitIndex.Status.READY):
        yield "the index of visits", index.vectors_path, index.sha256, VISITS


def _state(path: Path, sha256: str) -> str:
    try:
        return "" if sha256_of(path) == sha256 else "damaged"
    except FileNotFoundError:
        return "missing"
    except OSError as error:
        return f"unreadable ({error.strerror})"
