"""A look at a source's files that is quick enough for a list. `integrity.py` reads them all."""

import time
from collections.abc import Iterator
from pathlib import Path

from django.db.models import Prefetch

from indexing.engine.segment import is_noted_sound, note_sound
from indexing.models import Forest, Segment, Video, VideoQuerySet
from indexing.storage import has_hash

READING_SECONDS = 0.25


def with_index_files(videos: VideoQuerySet) -> VideoQuerySet:
    """`with_forests`, and all else that the check needs."""
    segments = Prefetch("forests__segments", Segment.objects.defer("sample_times"))
    return videos.with_forests().prefetch_related(segments)


class DamageCheck:
    """Like a search, it reads only the files that have changed since they were found sound.

    After the cache is emptied that is all of them, so what it has no time for waits for the next.
    """

    def __init__(self) -> None:
        self._seconds_left = READING_SECONDS

    def of(self, video: Video) -> str:
        """What is wrong with its index, in words for the user, or ""."""
        for what, path, sha256 in _index_files(video):
            try:
                if self._is_damaged(path, sha256, video.notes_folder):
                    return f"Its {what} is damaged."
            except OSError:
                return f"Its {what} is missing."
        return ""

    def _is_damaged(self, path: Path, sha256: str, sound: Path) -> bool:
        if is_noted_sound(path, sound):
            return False
        unsound = sound.with_name("unsound")
        if is_noted_sound(path, unsound):
            return True
        if self._seconds_left <= 0:
            return False
        start = time.monotonic()
        is_sound = has_hash(path, sha256)
        self._seconds_left -= time.monotonic() - start
        note_sound(path, sound if is_sound else unsound)
        return not is_sound


def _index_files(video: Video) -> Iterator[tuple[str, Path, str]]:
    for forest in video.forests.all():
        if forest.serves:
            for segment in forest.segments.all():
                yield "index", forest.folder / segment.file_name, segment.sha256
    if video.survey_sha256 and video.forest.status == Forest.Status.READY:  # or it may be rewritten
        yield "frame table", video.survey_path, video.survey_sha256
    if visits := video.ready_visits:
        yield "index of people and vehicles", visits.vectors_path, visits.sha256
