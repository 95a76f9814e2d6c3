"""The file from which a search ranks a video's visits."""

import zlib
from pathlib import Path
from typing import NamedTuple
from zipfile import BadZipFile

import numpy as np

from indexing.engine.open_files import raise_open_file_limit
from indexing.engine.segment import is_noted_sound, note_sound
from indexing.media.tables import load_table, save_table

VISIT = np.dtype(
    [
        ("kind", "u1"),  # its place in list(Kind)
        ("first_frame", "<i4"),
        ("last_frame", "<i4"),
        ("start", "<f8"),
        ("end", "<f8"),
    ]
)
_MAX_OPEN = 20_000


class DamagedVisits(Exception):
    """The file is missing, or is not as it was written. The message is for the user."""


class VisitVectors(NamedTuple):
    vectors: np.ndarray  # a row for each view. A visit's are together, the clearest first.
    owner: np.ndarray  # the number of each view's visit, which never falls
    table: np.ndarray  # of VISIT, by number


_open: dict[Path, tuple[tuple[int, int, int], VisitVectors]] = {}


def save_vectors(vectors: VisitVectors, path: Path) -> None:
    save_table(path, vectors._asdict(), mapped=True)


def open_vectors(path: Path, notes: Path) -> VisitVectors:
    """Kept open for the next search. As a segment is, it is checked only when it has changed."""
    try:
        status = path.stat()
        identity = status.st_size, status.st_ino, status.st_ctime_ns
        known, vectors = _open.get(path, (None, None))
        if vectors is None or known != identity:
            is_sound = is_noted_sound(path, notes)
            vectors = VisitVectors(**load_table(path, is_sound=is_sound))
            if not is_sound:
                note_sound(path, notes)
            # A mapped file holds a descriptor, and segments may take half of them.
            if path in _open or len(_open) < raise_open_file_limit(4 * _MAX_OPEN) // 4:
                _open[path] = identity, vectors
    except OSError as error:
        raise DamagedVisits(f"its index of visits cannot be read ({error.strerror})") from error
    except (BadZipFile, EOFError, RuntimeError, TypeError, ValueError, zlib.error) as error:
        raise DamagedVisits("its index of visits is damaged") from error
    return vectors


def close_deleted() -> None:
    """A file that is still mapped keeps its space on the disk."""
    for path in list(_open):
        if not path.exists():
            _open.pop(path, None)
