"""Tells when the files in a folder have stopped growing.

It polls, because network shares send no events, and times the wait by its own clock, because a
share's may be wrong and a copy may keep its original's date.
"""

import os
import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple, Self

from django.conf import settings

from indexing.media.file_types import is_named_as_picture, is_system_folder

DEFAULT_SETTLE_SECONDS = 10
LONGEST_SETTLE_SECONDS = 86400
LONGEST_GATHERING_SECONDS = 600

# What browsers, rsync, FTP servers and sync tools call a file until it is whole.
_TEMPORARY = re.compile(
    r"^[.~]|~$|\.(te?mp|part(ial)?|filepart|(cr|op)?download|uploading|incomplete|!\w+)$", re.I
)
# What file servers keep beside their users' files, deleted footage among it.
_SERVERS_OWN = re.compile(
    r"@eadir|[#@$]recycle(\.bin)?|#snapshot|lost\+found|system volume.*", re.I
)


class FileState(NamedTuple):
    size: int
    modified: int

    @classmethod
    def of(cls, status: os.stat_result) -> Self:
        return cls(status.st_size, status.st_mtime_ns)


def check_settle(seconds: float) -> float:
    if not 0 < seconds <= LONGEST_SETTLE_SECONDS:
        raise ValueError(f"Give more than 0 seconds, and at most {LONGEST_SETTLE_SECONDS}.")
    return seconds


def is_temporary(name: str) -> bool:
    return bool(_TEMPORARY.search(name))


def list_files(
    folder: Path, on_error: Callable[[Path, OSError], None], above: frozenset[Path] = frozenset()
) -> Iterator[tuple[Path, FileState]]:
    """Every regular file at any depth."""
    try:
        real = Path(os.path.realpath(folder))
        if real in above or real == settings.DATA_DIR:  # links can form a loop
            return
        entries = list(os.scandir(folder))
    except OSError as error:
        on_error(folder, error)
        return
    for entry in entries:
        try:
            if entry.is_file():
                yield Path(entry.path), FileState.of(entry.stat())
            elif entry.is_dir() and not _is_passed_over(entry.name):
                yield from list_files(Path(entry.path), on_error, above | {real})
        except FileNotFoundError:  # it has just been renamed
            continue
        except OSError as error:
            on_error(Path(entry.path), error)


def _is_passed_over(folder_name: str) -> bool:
    return bool(
        is_system_folder(folder_name)
        or is_temporary(folder_name)
        or _SERVERS_OWN.fullmatch(folder_name)
    )


@dataclass
class WaitingFile:
    state: FileState
    since: float  # when it was first seen so
    due: float  # when it may be taken
    failures: int = 0


class Settling:
    """The files that have not been taken yet, and when each may be."""

    def __init__(self, seconds: float) -> None:
        self.seconds = seconds
        self.waiting: dict[Path, WaitingFile] = {}
        # By folder: when its stills were last taken, and how long the next must then wait.
        self._gathering: dict[Path, tuple[float, float]] = {}

    def update(self, files: dict[Path, FileState], now: float) -> list[Path]:
        """Take in what is there now, and give those that are ready."""
        before, self.waiting = self.waiting, {}
        for path, state in files.items():
            is_same = path in before and before[path].state == state
            self.waiting[path] = (
                before[path] if is_same else WaitingFile(state, now, now + self.seconds)
            )
        ready, stills = [], defaultdict(list)
        for path, file in self.waiting.items():
            if not file.state.size:  # some programs make every file before they fill any
                continue
            if is_named_as_picture(path.name):
                stills[path.parent].append(path)
            elif file.due <= now:
                ready.append(path)
        for folder, paths in stills.items():
            ready += self._gathered(folder, paths, now)
        return sorted(ready)

    def _gathered(self, folder: Path, stills: list[Path], now: float) -> list[Path]:
        """Stills that are taken together make one source, so they wait for each other.

        The wait doubles while they keep coming, or a camera would make a source of every one.
        """
        files = {path: self.waiting[path] for path in stills}
        if not (settled := [path for path, file in files.items() if file.due <= now]):
            return []
        longest = LONGEST_GATHERING_SECONDS
        last, pause = self._gathering.get(folder, (-float("inf"), 0))
        is_arriving = any(now - file.since < self.seconds for file in files.values())
        is_overdue = any(now - files[path].due >= longest for path in settled)
        if now < last + pause or (is_arriving and not is_overdue):
            return []
        keep_coming = now - last < 2 * longest
        self._gathering[folder] = now, min(2 * pause if keep_coming else self.seconds, longest)
        return settled
