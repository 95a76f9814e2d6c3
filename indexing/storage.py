"""Files in the data folder: originals named by their hash, and a cache that can be deleted."""

import hashlib
import os
import shutil
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from django.conf import settings
from django.core.files import locks

from indexing.atomic_write import atomic_write
from indexing.batches import on_threads

CHUNK_BYTES = 1 << 20
SYNCS_AT_ONCE = 16
ABANDONED_UPLOAD_SECONDS = 24 * 3600
ABANDONED_PARTIAL_SECONDS = 3600


def original_path(sha256: str) -> Path:
    return settings.DATA_DIR / "originals" / sha256


def galleries_folder() -> Path:
    """What searches have worked out from the visits of whole cases."""
    return settings.DATA_DIR / "cache" / "galleries"


def sha256_of(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def has_hash(path: Path, sha256: str) -> bool:
    try:
        return sha256_of(path) == sha256
    except OSError:
        return False


def sync_folder(folder: Path) -> None:
    """Make the renames in a folder outlast a power cut, before the database refers to them."""
    _sync(folder)


def sync_files(paths: Iterable[Path]) -> None:
    """Several at once, so that they share the disk's waits."""
    for _ in on_threads(_sync, paths, SYNCS_AT_ONCE):
        pass


def _sync(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)


@contextmanager
def locked(name: str) -> Iterator[None]:
    """Exclude every other thread and process that uses this data folder and name."""
    with (settings.DATA_DIR / "tmp" / f"{name}.lock").open("w") as file:
        locks.lock(file, locks.LOCK_EX)
        yield


@dataclass(frozen=True, slots=True)
class Received:
    """A whole file on the data folder's disk, which a rename will make an original."""

    name: str
    location: str  # a Path takes several times the memory, and there may be 50,000
    sha256: str
    size: int

    @property
    def path(self) -> Path:
        return Path(self.location)

    def keep(self, target: Path, *, is_synced: bool = False) -> None:
        if not is_synced:
            _sync(self.path)
        self.path.chmod(0o400)
        self.path.replace(target)

    def take_back(self, target: Path) -> None:
        target.replace(self.path)
        self.path.chmod(0o600)


@contextmanager
def scratch_folder() -> Iterator[Path]:
    """A folder that is locked while in use, so that one left by a killed process can be told."""
    with ExitStack() as stack:
        with locked("receiving"):
            made = tempfile.TemporaryDirectory(dir=settings.DATA_DIR / "tmp", prefix="receiving-")
            folder = Path(stack.enter_context(made))
            locks.lock(stack.enter_context((folder / "lock").open("w")), locks.LOCK_EX)
        yield folder


@contextmanager
def receiving() -> Iterator[Callable[[str, IO[bytes]], Received]]:
    """Give a function that takes in a file. What is not kept is removed on leaving."""
    with scratch_folder() as folder:

        def receive(name: str, source: IO[bytes]) -> Received:
            source.seek(0)
            if hasattr(source, "temporary_file_path"):  # an upload that is on this disk already
                path = Path(source.temporary_file_path())
                sha256 = sha256_of(path)
            else:
                path, sha256 = _copy(source, folder)
            return Received(printable(name), str(path), sha256, path.stat().st_size)

        yield receive


def read_head(source: IO[bytes], length: int) -> bytes:
    """The first bytes of something that could be given to `receiving`."""
    if hasattr(source, "temporary_file_path"):
        with Path(source.temporary_file_path()).open("rb") as file:
            return file.read(length)
    source.seek(0)
    return source.read(length)


def _copy(source: IO[bytes], folder: Path) -> tuple[Path, str]:
    digest = hashlib.sha256()
    with tempfile.NamedTemporaryFile(dir=folder, delete=False) as copy:
        while chunk := source.read(CHUNK_BYTES):
            digest.update(chunk)
            copy.write(chunk)
    return Path(copy.name), digest.hexdigest()


def printable(name: str) -> str:
    """A file's name as text that a database can hold, whatever bytes it was made of."""
    return os.fsencode(name).decode(errors="backslashreplace")


def cached(path: Path, make: Callable[[], bytes]) -> Path:
    """The cache file at `path`, made first if it is missing."""
    if not path.exists():
        content = make()
        with atomic_write(path) as partial:
            partial.write_bytes(content)
    return path


def remove_abandoned_copies() -> None:
    """Free the space of footage whose process was killed while taking it in."""
    with locked("receiving"):
        for folder in (settings.DATA_DIR / "tmp").glob("receiving-*"):
            with suppress(OSError), (folder / "lock").open("a") as file:
                if locks.lock(file, locks.LOCK_EX | locks.LOCK_NB):
                    shutil.rmtree(folder)


def remove_abandoned_files() -> None:
    """Free the space of every file whose process was killed while writing it."""
    remove_abandoned_copies()
    for pattern, seconds in [
        ("tmp/*.upload*", ABANDONED_UPLOAD_SECONDS),
        ("**/*.partial", ABANDONED_PARTIAL_SECONDS),
    ]:
        for path in settings.DATA_DIR.glob(pattern):
            with suppress(OSError):
                if time.time() - path.stat().st_mtime > seconds:
                    path.unlink()
