"""Takes in the files that arrive in a folder, each once, with its sub-folder as its camera."""

import math
import os
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import cast

from django.db import Error as DatabaseError
from django.db import transaction
from django.db.models import Q

from indexing.batches import batches
from indexing.cases.holds import DeletionRefused
from indexing.footage.deletion import delete_video
from indexing.footage.folders import Source, Walk
from indexing.footage.intake import Intake, cause_of
from indexing.footage.library import Details
from indexing.footage.settling import FileState, Settling, is_temporary, list_files
from indexing.jobs.disk_space import WAITING_FOR_SPACE, is_for_lack_of_space
from indexing.media.file_types import is_clutter, is_named_as_picture
from indexing.models import (
    CAMERA_LENGTH,
    AuditEntry,
    Case,
    IndexJob,
    Still,
    Video,
    VisitJob,
    WatchedFile,
)
from indexing.storage import CHUNK_BYTES, has_hash, printable

MOST_ATTEMPTS = 5
LOOKS_PER_SETTLING = 5
REST_PER_LISTING = 10  # times as long as a listing took, so that a huge folder costs little
HEADER_BYTES = 1 << 16


class FolderWatcher:
    """It never changes the folder. `details` gives the case, and the camera of loose files."""

    def __init__(
        self,
        folder: Path,
        details: Details,
        settle_seconds: float,
        clock: Callable[[], float] = time.monotonic,
    ) -> None:
        self.folder = Path(os.path.abspath(folder))  # noqa: PTH100 (a link keeps its own name)
        self.details, self.case = details, cast(Case, details.case)
        self.taken = WatchedFile.objects.filter(case=self.case)
        self._clock, self._settling = clock, Settling(settle_seconds)
        rows = self.taken.values_list("path", "size", "modified")
        self._states = {path: FileState(*state) for path, *state in rows}
        self._faults: dict[Path, str] = {}  # of folders, so that each is told once
        self._next_look = clock()

    def unfinished(self, with_visits: bool) -> Intake:
        """What the shell added to the case, and was stopped from indexing."""
        waiting = Q(pk__in=IndexJob.objects.unfinished().values("forest__video"))
        if with_visits:
            waiting |= Q(pk__in=VisitJob.objects.unfinished().values("index__video"))
        videos = self.case.videos.filter(
            waiting, added_by=None, forests__profile=self.details.profile
        )
        return Intake({video.pk: (Path(video.path), False) for video in videos})

    @property
    def seconds_to_next_look(self) -> float:
        return max(self._next_look - self._clock(), 0)

    def look(self, intake: Intake) -> None:
        """If it is time to, add whatever has settled, and queue its indexing."""
        if (began := self._clock()) < self._next_look:
            return
        faults: dict[Path, str] = {}
        files = dict(
            list_files(self.folder, lambda path, why: faults.update({path: cause_of(why)}))
        )
        intake.errors |= dict(faults.items() - self._faults.items())
        self._faults = faults
        new = {path: it for path, it in files.items() if self._states.get(_key(path)) != it}
        settled = self._settling.update(new, now := self._clock())
        rest = max(self._settling.seconds / LOOKS_PER_SETTLING, (now - began) * REST_PER_LISTING)
        self._next_look = now + rest
        if ready := {path for path in settled if self._is_unchanged(path, intake)}:
            self._take_all(ready, files, intake)

    def _take_all(self, ready: set[Path], files: Iterable[Path], intake: Intake) -> None:
        footage = {path for path in ready if not is_temporary(path.name)} - self._known(ready)
        footage = {path for path in footage if not self._was_renamed(path)}
        # Players and sidecars say something of the footage beside them, whenever they came.
        above = {folder for path in footage for folder in path.parents}
        near = (path for path in files if path.parent in above and not is_temporary(path.name))
        beside = (path for path in near if is_clutter(path.name))
        walk = Walk()
        names = (f"./{path.relative_to(self.folder)}" for path in {*footage, *beside})
        walk.add_listed(self.folder, sorted(names))
        for source in walk.sources:
            paths = [source.path / name for name in source.names or ()] or [source.path]
            if footage.issuperset(paths):
                self._take(source, paths, intake)
                ready.difference_update(paths)
        for path in ready & walk.unreadable.keys():
            self._postpone([path], walk.unreadable[path], intake)
        ready -= walk.unreadable.keys()
        unused = {*walk.skipped, *(path for path in ready if is_temporary(path.name))}
        intake.skipped += sorted(ready & unused)
        self._remember(sorted(ready), None)  # with the sidecars, and what the case had

    def _is_unchanged(self, path: Path, intake: Intake) -> bool:
        """A share may list a size that is a minute old. Opening the file asks the server."""
        try:
            with path.open("rb") as file:
                return FileState.of(os.fstat(file.fileno())) == self._settling.waiting[path].state
        except OSError as error:
            self._postpone([path], cause_of(error), intake)
            return False

    def _known(self, paths: set[Path]) -> set[Path]:
        """Stills that the case has. Among other stills than before, they would be added again."""
        known = set()
        for batch in batches(path for path in paths if is_named_as_picture(path.name)):
            names = {printable(path.name) for path in batch}
            rows = Still.objects.filter(video__case=self.case, name__in=names)
            hashes: dict[tuple[str, str, int], list[str]] = {}
            for folder, name, size, sha256 in rows.values_list(
                "video__name", "name", "size", "sha256"
            ):
                hashes.setdefault((folder, name, size), []).append(sha256)
            for path in batch:
                size = self._settling.waiting[path].state.size
                alike = hashes.get((printable(path.parent.name), printable(path.name), size), ())
                if any(has_hash(path, sha256) for sha256 in alike):
                    known.add(path)
        return known

    def _was_renamed(self, path: Path) -> bool:
        """Whether it is a video that was taken under an earlier name in the same folder."""
        if is_named_as_picture(path.name):
            return False
        state = self._settling.waiting[path].state
        for row in self.taken.filter(**state._asdict()).select_related("video"):
            earlier = Path(row.path)
            is_gone = earlier.parent == path.parent and not os.path.lexists(earlier)
            if is_gone and row.video and has_hash(path, row.video.sha256):
                return True
        return False

    def _take(self, source: Source, paths: list[Path], intake: Intake) -> None:
        *folders, _ = paths[0].relative_to(self.folder).parts
        camera = printable(folders[0])[:CAMERA_LENGTH] if folders else self.details.camera
        try:
            video = intake.take(source, replace(self.details, camera=camera))
        except Exception as error:  # one file must not stop the rest, now or after a restart
            if is_for_lack_of_space(error):
                intake.errors[source.path] = WAITING_FOR_SPACE
                for path in paths:
                    self._settling.waiting[path].due = self._clock() + self._settling.seconds * 10
            elif isinstance(error, DatabaseError):
                raise
            else:
                self._postpone(paths, cause_of(error), intake)
            return
        if video and not source.names:
            self._drop_beginning(source.path, video)
        self._remember(paths, video)

    def _drop_beginning(self, path: Path, whole: Video) -> None:
        """A copy that paused was taken too soon. That part goes, unless a member used it."""
        earlier = Video.objects.filter(pk__in=self.taken.filter(path=_key(path)).values("video"))
        for part in earlier.filter(kind=Video.Kind.VIDEO, size__lt=whole.size):
            ids = [part.pk, *part.parts.values_list("pk", flat=True)]
            uses = AuditEntry.objects.filter(case=self.case, details__video__in=ids)
            if not uses.exclude(username="").exists() and _begins(part.original, whole.original):
                with suppress(DeletionRefused):
                    delete_video(part)

    def _postpone(self, paths: list[Path], why: str, intake: Intake) -> None:
        """The fault may be the share's, so it is not remembered beyond this run."""
        for path in paths:
            file = self._settling.waiting[path]
            file.failures += 1
            is_last = file.failures >= MOST_ATTEMPTS
            pause = math.inf if is_last else self._settling.seconds * 3**file.failures
            file.due = self._clock() + pause
        next_try = "when it changes, or after a restart" if is_last else "later"
        place = paths[0] if len(paths) == 1 else paths[0].parent
        intake.errors[place] = f"{why.rstrip('.')}. It will be tried again {next_try}."

    def _remember(self, paths: list[Path], video: Video | None) -> None:
        """In the state that they had before they were read, so that any change since then shows."""
        for batch in batches(paths):
            states = {_key(path): self._settling.waiting[path].state for path in batch}
            with transaction.atomic():
                self.taken.filter(path__in=states).delete()
                WatchedFile.objects.bulk_create(
                    WatchedFile(case=self.case, path=path, video=video, **state._asdict())
                    for path, state in states.items()
                )
            self._states |= states


def _key(path: Path) -> str:
    return printable(str(path))


def _begins(part: Path, whole: Path) -> bool:
    """The header is not compared, since a recorder fills that in last."""

    def body(path: Path) -> Iterator[bytes]:
        with path.open("rb") as file:
            file.seek(min(size // 2, HEADER_BYTES))
            while chunk := file.read(min(CHUNK_BYTES, size - file.tell())):
                yield chunk

    try:
        size = part.stat().st_size
        return all(a == b for a, b in zip(body(part), body(whole), strict=True))
    except (OSError, ValueError):
        return False
