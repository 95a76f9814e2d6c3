"""Takes in footage from the server's own disk."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO

from django.conf import settings

from indexing.footage.library import Details, Refused, add_footage
from indexing.footage.uploads import LARGEST_BYTES, SIZE_LIMIT
from indexing.media.file_types import is_footage, is_program, is_still
from indexing.media.kinds import is_clutter
from indexing.models import Video


@dataclass(frozen=True)
class Source:
    """A video file, a picture named on its own, or the pictures directly in one folder."""

    path: Path
    names: list[str] | None = None  # of the pictures, if it is a folder

    def add(self, details: Details) -> tuple[Video, bool]:
        # abspath gives "." a name, and unlike resolve() leaves a link its own.
        return add_footage(Path(os.path.abspath(self.path)).name, self._opened(), details)  # noqa: PTH100

    def _opened(self) -> Iterator[tuple[str, IO[bytes]]]:
        for path in map(self.path.joinpath, self.names) if self.names else [self.path]:
            if path.stat().st_size > LARGEST_BYTES:
                raise Refused(SIZE_LIMIT)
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
        """A file that is named is taken for footage, whatever it looks like."""
        with self._noting_errors(path):
            if path.is_dir():
                self._add_folder(path, near_player=False)
            elif self._is_readable(path):
                self.sources.append(Source(path))

    def _add_folder(self, folder: Path, near_player: bool) -> None:
        if folder.resolve() in self._seen:  # links can form a loop
            return
        self._seen.add(folder.resolve())
        names, stills = sorted(path.name for path in folder.iterdir()), []
        near_player = near_player or any(map(is_program, names))
        for name in names:
            path = folder / name
            with self._noting_errors(path):
                if _is_passed_over(path):
                    self.skipped.append(path)
                elif path.is_dir():
                    self._add_folder(path, near_player)
                elif not self._is_readable(path):
                    continue
                elif not is_footage(path, near_player):
                    self.skipped.append(path)
                elif is_still(path.name, path):
                    stills.append(name)
                else:
                    self.sources.append(Source(path))
        if stills:
            self.sources.append(Source(folder, stills))

    @contextmanager
    def _noting_errors(self, path: Path) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            self.unreadable[path] = error.strerror or str(error)

    def _is_readable(self, path: Path) -> bool:
        if not path.exists():
            self.unreadable[path] = "There is no such file or folder."
        elif not path.is_file():
            self.unreadable[path] = "It is not a regular file."
        elif not os.access(path, os.R_OK):
            self.unreadable[path] = "Permission denied."
        return path not in self.unreadable


def _is_passed_over(path: Path) -> bool:
    """Whether it is skipped unopened. Other files with clutter's names may be misnamed footage."""
    can_be_opened = path.is_file() and os.access(path, os.R_OK)
    return (is_clutter(path.name) and not can_be_opened) or path.resolve() == settings.DATA_DIR
