"""Takes in footage from the server's own disk."""

import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field, replace
from itertools import chain, islice
from pathlib import Path, PurePosixPath
from typing import IO

from django.conf import settings

from indexing.clocks.notation import UnclearZone
from indexing.footage.archives import NoFootage, keep_archive, unpacked
from indexing.footage.library import Details, Refused, add_footage
from indexing.footage.uploads import LARGEST_BYTES, SIZE_LIMIT
from indexing.media.file_types import (
    FileKind,
    is_clutter,
    is_system_folder,
    is_zip,
    kind_of_file,
    sort_files,
)
from indexing.media.sidecars import Sidecars, is_sidecar, share_out
from indexing.models import Video
from indexing.storage import Received, read_head, receiving
from indexing.times.file_names import time_in_path
from indexing.times.sidecars import read_sidecars

_DATE_DEPTH = 6  # folders, as in 2024/03/15/001/dav/14


@dataclass
class Arrival:
    """What became of some files. Only a zip makes more than one source, or has files to skip."""

    sources: list[tuple[Video, bool]]  # each with whether it is new
    skipped: list[str] = field(default_factory=list)  # paths in the zip


def add_files(name: str, files: Iterable[tuple[str, IO[bytes]]], details: Details) -> Arrival:
    """Add a video, stills or a zip. Raises Refused."""
    rest = iter(files)
    first = next(rest)
    if not is_zip(first[0], read_head(first[1], 4)):
        return Arrival([add_footage(name, chain([first], rest), details)])
    with receiving() as receive:
        archive = receive(*first)
        if any(islice(rest, 1)):
            raise Refused(f"{archive.name} is a zip. Send it on its own.")
        return _add_zip(archive, details)


def _add_zip(archive: Received, details: Details) -> Arrival:
    with unpacked(archive) as (folder, faults):
        walk = Walk()
        walk.add(folder)
        if not walk.sources and not faults:
            raise NoFootage("The zip holds no videos or pictures.")
        added = [
            replace(source, folder=f"{details.folder}/{source.folder}").add(details)
            for source in walk.sources
        ]
        faults += [f"{path.relative_to(folder)}: {why}" for path, why in walk.unreadable.items()]
        added += keep_archive(archive, [video.pk for video, _ in added], faults, details)
        return Arrival(added, [str(path.relative_to(folder)) for path in walk.skipped])


@dataclass(frozen=True)
class Source:
    """A video file, a picture named on its own, or the pictures directly in one folder."""

    path: Path
    names: list[str] | None = None  # of the pictures, if it is a folder
    folder: str = ""  # as `Video.folder`
    sidecars: Sequence[Path] = ()

    def add(self, details: Details) -> tuple[Video, bool]:
        """The first source that it makes, and whether that is new."""
        return self.add_all(details).sources[0]

    def add_all(self, details: Details) -> Arrival:
        sidecars = read_sidecars(self._opened(self.sidecars))
        details = replace(details, folder=self.folder, sidecars=sidecars)
        paths = map(self.path.joinpath, self.names) if self.names else [self.path]
        return add_files(_name_of(self.path), self._opened(paths), details)

    def _opened(self, paths: Iterable[Path]) -> Iterator[tuple[str, IO[bytes]]]:
        for path in paths:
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
    _sidecars: dict[Path, Sidecars] = field(default_factory=dict)  # by folder

    def add(self, path: Path) -> None:
        """A file that is named is taken for footage, whatever it looks like, unless a sidecar."""
        with self._noting_errors(path):
            if path.is_dir():
                self.add_listed(path, list(self._files_in(path, ".")))
            elif not self._is_readable(path):
                return
            elif is_sidecar(path.name) and kind_of_file(path, False) is FileKind.CLUTTER:
                self.skipped.append(path)
            else:
                folder = _dated_folder(path, path.parent.name)
                self.sources.append(Source(path, None, folder, self._sidecars_beside(path)))

    def _sidecars_beside(self, path: Path) -> list[Path]:
        if path.parent not in self._sidecars:
            near = (each for each in path.parent.glob("*.*") if is_sidecar(each.name))
            names = (each.name for each in near if each.is_file() and os.access(each, os.R_OK))
            self._sidecars[path.parent] = Sidecars(names)
        return [path.with_name(name) for name in self._sidecars[path.parent].of(path.name)]

    def add_listed(self, folder: Path, paths: list[str]) -> None:
        """Only these of a folder's files, each given as `./SUB-FOLDER/NAME`."""

        def kind_at(place: int, near_player: bool) -> FileKind:
            with self._noting_errors(path := folder / paths[place]):
                return kind_of_file(path, near_player)
            return FileKind.CLUTTER

        groups, skipped = sort_files(paths, kind_at)
        sidecars, skipped = share_out(paths, [group.files for group in groups], skipped)
        for group, places in zip(groups, sidecars, strict=True):
            names = [paths[place].rpartition("/")[2] for place in group.files]
            within = PurePosixPath(_name_of(folder), paths[group.files[0]]).parent
            dated = _dated_folder(folder / paths[group.files[0]], str(within))
            beside = [folder / paths[place] for place in places]
            self.sources.append(
                Source(folder / group.path, names if group.is_stills else None, dated, beside)
            )
        passed_over = (folder / paths[place] for place in skipped)
        self.skipped += [path for path in passed_over if path not in self.unreadable]

    def _files_in(self, folder: Path, prefix: str) -> Iterator[str]:
        """The paths, after `prefix`, of the files at any depth that can be opened."""
        if folder.resolve() in self._seen:  # links can form a loop
            return
        self._seen.add(folder.resolve())
        for name in sorted(path.name for path in folder.iterdir()):
            path = folder / name
            with self._noting_errors(path):
                if _is_passed_over(path):
                    self.skipped.append(path)
                elif path.is_dir():
                    yield from self._files_in(path, f"{prefix}/{name}")
                elif self._is_readable(path):
                    yield f"{prefix}/{name}"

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


def _dated_folder(file: Path, folder: str) -> str:
    """The file's folder, with as many of those above it as its date is written in."""
    above = Path(os.path.abspath(file)).parts[1:-1]  # noqa: PTH100
    longer = ("/".join(above[-count:]) for count in range(folder.count("/") + 2, _DATE_DEPTH + 1))
    with suppress(UnclearZone):
        return next(
            (f for f in (folder, *longer) if time_in_path(f"{f}/{file.name}").readings), folder
        )
    return folder


def _name_of(path: Path) -> str:
    # abspath gives "." a name, and unlike resolve() leaves a link its own.
    return Path(os.path.abspath(path)).name  # noqa: PTH100


def _is_passed_over(path: Path) -> bool:
    """Whether it is skipped unopened. Other files with clutter's names may be misnamed footage."""
    if path.is_dir():
        return is_system_folder(path.name) or path.resolve() == settings.DATA_DIR
    return is_clutter(path.name) and not (path.is_file() and os.access(path, os.R_OK))
