"""Takes in footage from the server's own disk, and indexes it without a cluster."""

import os
import time
from collections.abc import Callable, Collection, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO

from django.conf import settings
from django.db import connection

from indexing import jobs
from indexing.building import run_job
from indexing.library import Details, add_footage, is_still
from indexing.media.kinds import is_clutter
from indexing.models import IndexJob, Video

POLL_SECONDS = 0.25


@dataclass(frozen=True)
class Source:
    """A video file, a picture named on its own, or the pictures directly in one folder."""

    path: Path
    files: list[Path]

    def add(self, details: Details) -> tuple[Video, bool]:
        # abspath gives "." a name, and unlike resolve() leaves a link its own.
        return add_footage(Path(os.path.abspath(self.path)).name, self._opened(), details)  # noqa: PTH100

    def _opened(self) -> Iterator[tuple[str, IO[bytes]]]:
        for path in self.files:
            with path.open("rb") as file:
                yield path.name, file


@dataclass
class Walk:
    """What was found under the paths that were given."""

    sources: list[Source] = field(default_factory=list)
    skipped: list[Path] = field(default_factory=list)
    unreadable: dict[Path, str] = field(default_factory=dict)
    _seen: set[Path] = field(default_factory=set)

    def add(self, path: Path) -> None:
        try:
            if path.is_dir():
                self._add_folder(path)
            elif self._is_readable(path):
                self.sources.append(Source(path, [path]))
        except OSError as error:
            self.unreadable[path] = error.strerror or str(error)

    def _add_folder(self, folder: Path) -> None:
        if folder.resolve() in self._seen:  # links can form a loop
            return
        self._seen.add(folder.resolve())
        stills = []
        for path in sorted(folder.iterdir()):
            if is_clutter(path.name) or path.resolve() == settings.DATA_DIR:
                self.skipped.append(path)
            elif path.is_dir():
                self.add(path)
            elif not self._is_readable(path):
                continue
            elif is_still(path.name, path):
                stills.append(path)
            else:
                self.sources.append(Source(path, [path]))
        if stills:
            self.sources.append(Source(folder, stills))

    def _is_readable(self, path: Path) -> bool:
        if not path.exists():
            self.unreadable[path] = "There is no such file or folder."
        elif not path.is_file():
            self.unreadable[path] = "It is not a regular file."
        elif not os.access(path, os.R_OK):
            self.unreadable[path] = "Permission denied."
        return path not in self.unreadable


def index_here(video_ids: Collection[int], on_progress: Callable[[], None]) -> None:
    """Work on these videos' jobs until none is left, beside any workers that are doing so too."""
    threads = max(settings.Q_CLUSTER["workers"], 1)
    wanted = IndexJob.objects.filter(forest__video__in=video_ids)
    running: dict[Future[None], int] = {}
    with ThreadPoolExecutor(threads) as pool:
        try:
            while running or wanted.unfinished().exists():
                free = wanted.claimable().exclude(pk__in=running.values())
                for pk in free.values_list("pk", flat=True)[: threads - len(running)]:
                    running[pool.submit(_run_on_thread, pk)] = pk
                if not running:  # others hold the rest, and either finish or let their lease lapse
                    time.sleep(POLL_SECONDS)
                for future in wait(running, POLL_SECONDS, FIRST_COMPLETED).done:
                    del running[future]
                    future.result()
                on_progress()
        finally:
            # After Ctrl-C this is what stops the threads, and lets the next run start at once.
            wanted.held_by(jobs.HOLDER).hand_back()


def _run_on_thread(pk: int) -> None:
    try:
        run_job(pk)
    finally:
        connection.close()
