"""Checks a video's stored files against the hashes that they had when they were written."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from indexing.models import Segment, Video
from indexing.storage import sha256_of


class Fault(NamedTuple):
    what: str
    path: Path
    state: str
    profile: str | None  # whose indexing would mend it; None for an original


def faults_of(video: Video) -> list[Fault]:
    return [
        Fault(what, path, state, profile)
        for what, path, sha256, profile in _files(video)
        if (state := _state(path, sha256))
    ]


def _files(video: Video) -> Iterator[tuple[str, Path, str, str | None]]:
    if video.is_stills:
        for still in video.stills.all():
            yield f"the original of {still}", still.original, still.sha256, None
    else:
        yield "the original", video.original, video.sha256, None
    if video.survey_sha256:
        yield "the frame table", video.survey_path, video.survey_sha256, video.forest.profile
    for segment in Segment.objects.filter(forest__video=video).select_related("forest__video"):
        forest = segment.forest
        path = forest.folder / segment.file_name
        yield f"the {forest.profile} index", path, segment.sha256, forest.profile


def _state(path: Path, sha256: str) -> str:
    try:
        return "" if sha256_of(path) == sha256 else "damaged"
    except FileNotFoundError:
        return "missing"
    except OSError as error:
        return f"unreadable ({error.strerror})"
