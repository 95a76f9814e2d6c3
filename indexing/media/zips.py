"""Unpacks a zip, and the zips in it, within limits. Its names never lead outside the folder."""

import lzma
import shutil
import stat
import zlib
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path, PurePosixPath
from zipfile import BadZipFile, ZipFile, ZipInfo

from indexing.media.errors import UnreadableMedia
from indexing.media.file_types import is_zip
from indexing.media.limits import MAX_ZIP_BYTES, MAX_ZIP_DEPTH, MAX_ZIP_FILES, MAX_ZIP_GROWTH

_ALWAYS_ALLOWED_BYTES = 256 * 10**6  # whatever the zip's own size
_ENCRYPTED, _NAMED_IN_UTF8 = 0x1, 0x800
_LONGEST_NAME_BYTES = 200
_MOST_FOLDERS = 15  # above a file, in one zip
_DAMAGE = (BadZipFile, EOFError, ValueError, zlib.error, lzma.LZMAError, NotImplementedError)


class ZipPastLimit(UnreadableMedia):
    pass


def unpack(path: Path, folder: Path, room: int) -> list[str]:
    """Fill a new folder, with at most `room` bytes. Gives a sentence for each file left out.

    A zip inside becomes a folder of the same name. Raises UnreadableMedia past a limit.
    """
    largest = max(_ALWAYS_ALLOWED_BYTES, MAX_ZIP_GROWTH * path.stat().st_size)
    unpacker = _Unpacker(folder, min(largest, MAX_ZIP_BYTES), room)
    unpacker.unpack(path, folder, 1)
    return unpacker.faults


@dataclass
class _Unpacker:
    root: Path
    most_bytes: int
    room: int
    files: int = 0
    size: int = 0
    faults: list[str] = field(default_factory=list)

    def unpack(self, path: Path, folder: Path, depth: int) -> None:
        if depth > MAX_ZIP_DEPTH:
            raise ZipPastLimit(f"Zips may lie at most {MAX_ZIP_DEPTH} deep. Unpack this one first.")
        try:
            archive = ZipFile(path)
        except _DAMAGE as error:
            raise UnreadableMedia("The zip is damaged or cut short.") from error
        with archive:
            members = [each for each in archive.infolist() if _is_file(each)]
            self._count(members)  # zipfile gives no more of a member than it declares
            folder.mkdir()
            for member in members:
                target = _free_place(folder, _names(member))
                try:
                    self._extract(archive, member, target, depth)
                except ZipPastLimit:
                    raise
                except UnreadableMedia as error:
                    target.unlink(missing_ok=True)
                    self.faults.append(f"{target.relative_to(self.root)}: {error}")

    def _count(self, members: list[ZipInfo]) -> None:
        self.files += len(members)
        self.size += sum(member.file_size for member in members)
        if self.files > MAX_ZIP_FILES:
            raise ZipPastLimit(f"A zip may hold at most {MAX_ZIP_FILES:,} files.")
        if self.size > self.most_bytes:
            raise ZipPastLimit(
                f"The zip unpacks to {self.size // 10**6:,} MB or more. The limit is "
                f"{MAX_ZIP_GROWTH} times its size, and {MAX_ZIP_BYTES // 10**9} GB."
            )
        if self.size > self.room:
            raise ZipPastLimit("The server's disk has too little room to unpack the zip.")

    def _extract(self, archive: ZipFile, member: ZipInfo, target: Path, depth: int) -> None:
        if member.flag_bits & _ENCRYPTED:
            raise UnreadableMedia("It needs a password.")
        try:
            with archive.open(member) as source, target.open("xb") as copy:
                shutil.copyfileobj(source, copy)
        except NotImplementedError as error:
            raise UnreadableMedia("It is compressed in a way that cannot be read.") from error
        except (*_DAMAGE, OSError) as error:
            if getattr(error, "errno", None):  # the disk's fault, and not the zip's
                raise
            raise UnreadableMedia("It is damaged.") from error
        with target.open("rb") as file:
            is_nested = is_zip(target.name, file.read(4))
        if is_nested:
            inner = target.rename(_free_place(self.root.parent, ["inner.zip"]))
            self.unpack(inner, target, depth + 1)
            inner.unlink()


def _is_file(member: ZipInfo) -> bool:
    is_folder = member.filename.endswith(("/", "\\"))
    return not is_folder and not stat.S_ISLNK(member.external_attr >> 16)


def _names(member: ZipInfo) -> list[str]:
    """Of its folders, and its own."""
    path = member.filename
    if not member.flag_bits & _NAMED_IN_UTF8:  # many programs write UTF-8 and do not say so
        with suppress(UnicodeError):
            path = path.encode("cp437").decode()
    names = [name for name in path.replace("\\", "/").split("/") if name not in ("", ".", "..")]
    shortened = [name.encode()[-_LONGEST_NAME_BYTES:].decode(errors="ignore") for name in names]
    return shortened[-_MOST_FOLDERS:] or ["unnamed"]


def _free_place(folder: Path, names: list[str]) -> Path:
    """A zip may give one name twice, or to both a file and a folder."""
    for depth, name in enumerate(names, 1):
        stem, suffix = PurePosixPath(name).stem, PurePosixPath(name).suffix
        places = (folder / (f"{stem} ({n}){suffix}" if n > 1 else name) for n in count(1))
        if depth == len(names):
            break
        folder = next(place for place in places if not place.is_file())
        folder.mkdir(exist_ok=True)
    return next(place for place in places if not place.exists())
