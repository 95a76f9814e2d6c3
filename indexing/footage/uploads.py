"""Uploads on their way in. Each is two files in its sender's folder: a description, and the bytes.

The length of the second is the offset, so no record of progress can disagree with it after a crash.
"""

import json
import os
import re
import secrets
import shutil
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO, BinaryIO, cast

import numpy as np
from django.conf import settings
from django.contrib.auth.models import User
from django.core.files import locks
from django.core.files.uploadedfile import UploadedFile

from indexing.media.pictures import read_picture

GIGABYTE = 10**9
LARGEST_BYTES = 250 * GIGABYTE
SIZE_LIMIT = f"A file may be at most {LARGEST_BYTES // GIGABYTE} GB."
SPARE_BYTES = GIGABYTE // 4  # left free, so that the database can still be written
MOST_FILES = 50_000  # in one source
KEPT_SECONDS = 7 * 24 * 3600  # after the last byte arrived
SWEEP_SECONDS = 3600
ID_PATTERN = "[0-9a-f]{32}"


class UploadError(ValueError):
    """The message is for the user."""


class NoSuchUpload(UploadError):
    def __init__(self) -> None:
        super().__init__("There is no such upload. It may have expired, or been added already.")


class TooLarge(UploadError):
    pass


class NoRoom(UploadError):
    pass


class WrongOffset(UploadError):
    def __init__(self, offset: int) -> None:
        super().__init__(f"The upload has {offset} bytes. Send it from there.")


@dataclass(frozen=True)
class Upload:
    path: Path
    name: str
    size: int

    @property
    def id(self) -> str:
        return self.path.name

    @property
    def offset(self) -> int:
        with _or_gone():
            return self.path.stat().st_size

    @property
    def expires(self) -> float:
        with _or_gone():
            return self.path.stat().st_mtime + KEPT_SECONDS

    def append(self, offset: int, length: int | None, chunks: Iterable[bytes]) -> None:
        """Add up to `length` bytes, if known, at `offset`. What came before a failure is kept."""
        if offset != self.offset:
            raise WrongOffset(self.offset)
        self._require_within(offset + (length or 0))
        if length == 0:
            return
        _require_room(self.size - offset)
        with _or_gone(), self.path.open("r+b") as file:
            for chunk in chunks:
                self._require_within(offset + len(chunk))
                # Locked a chunk at a time: a request whose sender has vanished can wait for hours,
                # and must not keep out the one that resumes. Whichever is overtaken gives up.
                locks.lock(file, locks.LOCK_EX)
                if (end := file.seek(0, os.SEEK_END)) != offset:
                    raise WrongOffset(end)
                offset += file.write(chunk)
                file.flush()
                locks.unlock(file)
            os.fsync(file.fileno())

    def _require_within(self, end: int) -> None:
        if end > self.size:
            raise TooLarge(f"That is more than the {self.size} bytes that were announced.")

    def delete(self) -> None:
        _delete(self.path)

    # With these two, `indexing.storage.receiving` moves the file instead of copying it.
    def temporary_file_path(self) -> str:
        return str(self.path)

    def seek(self, _offset: int) -> None:
        """Nothing is open: a folder may hold more stills than a process may have open files."""


def begin_upload(user: User, name: str, size: int) -> Upload:
    if size > LARGEST_BYTES:
        raise TooLarge(SIZE_LIMIT)
    _sweep_if_due()
    _require_room(size)
    path = _root() / str(user.pk) / secrets.token_hex(16)
    path.parent.mkdir(parents=True, exist_ok=True)
    _description(path).write_text(json.dumps({"name": name, "size": size}))
    path.touch()
    return Upload(path, name, size)


def find_upload(user: User, upload_id: str) -> Upload:
    if not re.fullmatch(ID_PATTERN, upload_id):
        raise NoSuchUpload
    path = _root() / str(user.pk) / upload_id
    with _or_gone():
        upload = Upload(path, **json.loads(_description(path).read_text()))
    if upload.expires < time.time():
        raise NoSuchUpload
    return upload


@contextmanager
def finished_uploads(user: User, ids: Sequence[str]) -> Iterator[list[tuple[str, IO[bytes]]]]:
    """The (name, file) pairs for `add_footage`. The uploads are used up unless the block fails."""
    if not 0 < len(ids) <= MOST_FILES:
        raise UploadError(f"One source is made of 1 to {MOST_FILES} uploads.")
    if len(set(ids)) < len(ids):
        raise UploadError("An upload is named twice.")
    # Of two requests that add the same uploads, the second waits here and then finds none.
    with _or_gone(), _description(find_upload(user, min(ids)).path).open("r+") as claim:
        locks.lock(claim, locks.LOCK_EX)
        uploads = [find_upload(user, each) for each in ids]
        for upload in uploads:
            if upload.offset < upload.size:
                raise UploadError(
                    f"Only {upload.offset} of the {upload.size} bytes of {upload.name} have come."
                )
        yield [(upload.name, cast(IO[bytes], upload)) for upload in uploads]
        for upload in uploads:
            upload.delete()


def remove_expired_uploads() -> None:
    for description in _root().glob("*/*.json"):
        path = description.with_suffix("")
        with suppress(FileNotFoundError):
            latest = path if path.exists() else description
            if time.time() - latest.stat().st_mtime > KEPT_SECONDS:
                _delete(path)


def _sweep_if_due() -> None:
    """Sweeping for every still of a large folder would take longer than sending it."""
    marker = settings.DATA_DIR / "tmp" / "uploads.swept"
    if not marker.exists() or time.time() - marker.stat().st_mtime > SWEEP_SECONDS:
        marker.touch()
        remove_expired_uploads()


def _require_room(size: int) -> None:
    room = shutil.disk_usage(settings.DATA_DIR / "tmp").free - SPARE_BYTES
    if size > room:
        raise NoRoom(
            f"The server's disk has room for {max(room, 0) // 10**6:,} MB, "
            f"and this needs {-(-size // 10**6):,} MB."
        )


def _root() -> Path:
    return settings.DATA_DIR / "tmp" / "uploads"


def _description(path: Path) -> Path:
    return path.with_suffix(".json")


def _delete(path: Path) -> None:
    path.unlink(missing_ok=True)
    _description(path).unlink(missing_ok=True)


@contextmanager
def _or_gone() -> Iterator[None]:
    try:
        yield
    except (FileNotFoundError, json.JSONDecodeError):  # a power cut can empty a description
        raise NoSuchUpload from None


LARGEST_PICTURE_BYTES = 200 * 2**20


def decode_upload(upload: UploadedFile) -> np.ndarray:
    if (upload.size or 0) > LARGEST_PICTURE_BYTES:
        raise ValueError(f"A picture may be at most {LARGEST_PICTURE_BYTES // 2**20} MB.")
    return read_picture(cast(BinaryIO, upload.open().file))
