"""A segment, the immutable forest of a few minutes of footage, and its file."""

import hashlib
import json
import mmap
import os
import struct
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import xxhash

from indexing.atomic_write import atomic_write
from indexing.engine.open_files import raise_open_file_limit

FORMAT_VERSION = 3
_MAGIC = b"HOUGHSEG"
_PREAMBLE = struct.Struct("<8sIIQ")  # magic, version, length of the header, checksum of the rest
_ALIGNMENT = 64  # bytes: a cache line
_MAX_OPEN = 30_000  # Linux allows a process 65,530 mappings


class DamagedSegment(Exception):
    """The file is missing, or is not a whole segment of this format."""


class SegmentSamples(NamedTuple):
    """A segment's samples. Every kind of segment begins with these fields."""

    frames: np.ndarray  # int64
    times: np.ndarray  # float64, seconds
    sizes: np.ndarray  # int32 (samples, 2): width, height
    whole: np.ndarray  # bool: all of it is stored, and not only the finest level's best
    stills: bool


class DefaultSegment(NamedTuple):
    """Of the default profile."""

    frames: np.ndarray
    times: np.ndarray
    sizes: np.ndarray
    whole: np.ndarray
    stills: bool
    # Per patch, in leaf order
    codes: np.ndarray  # int16 (patches, 8)
    traits: np.ndarray  # int32: its commonness and colours
    anchors: np.ndarray  # uint32: the cell and the sample that its votes come from
    # Per node of the tree
    directions: np.ndarray  # int8 (nodes, 16)
    thresholds: np.ndarray  # int16
    # Per run, by cell and then by time
    runs: np.ndarray  # uint32
    cell_runs: np.ndarray  # uint32 (cells + 1,): where each cell's runs start
    levels: np.ndarray  # int32: the grid's layout
    patch_bits: int  # of a run

    @property
    def patch_count(self) -> int:
        return len(self.codes)


class PaperSegment(NamedTuple):
    """Of the paper profile."""

    frames: np.ndarray
    times: np.ndarray
    sizes: np.ndarray
    whole: np.ndarray
    stills: bool
    tests: np.ndarray  # int16 (tests, 5): a channel and two pixels
    nodes: np.ndarray  # int16 (trees, nodes, 2): test and threshold
    weights: np.ndarray  # float32 (trees, nodes): of a vote for one patch of a leaf
    places: np.ndarray  # uint16 (positive patches, 3): sample, x and y of the corner
    leaves: np.ndarray  # uint16 (trees, positive patches)
    rejected: np.ndarray  # as `places`, for the negative patches

    @property
    def patch_count(self) -> int:
        return len(self.places)


AnySegment = DefaultSegment | PaperSegment
# By the name that a file stores.
_KINDS: dict[str, type[AnySegment]] = {"Segment": DefaultSegment, "PaperSegment": PaperSegment}
_open: dict[Path, tuple[tuple[int, int, int], AnySegment]] = {}


def save_segment(segment: AnySegment, path: Path) -> str:
    """Write the file whole or not at all. Returns its SHA-256."""
    arrays = {name: np.asarray(value) for name, value in segment._asdict().items()}
    layout = {name: [array.dtype.str, array.shape] for name, array in arrays.items()}
    (kind,) = (name for name, shape in _KINDS.items() if isinstance(segment, shape))
    header = json.dumps({"kind": kind, "arrays": layout}).encode()
    parts = [header, bytes(-(_PREAMBLE.size + len(header)) % _ALIGNMENT)]
    for array in arrays.values():
        parts += [array.tobytes(), bytes(-array.nbytes % _ALIGNMENT)]
    checksum, digest = xxhash.xxh3_64(), hashlib.sha256()
    for part in parts:
        checksum.update(part)
    preamble = _PREAMBLE.pack(_MAGIC, FORMAT_VERSION, len(header), checksum.intdigest())
    with atomic_write(path) as partial, partial.open("wb") as file:
        for part in (preamble, *parts):
            digest.update(part)
            file.write(part)
    return digest.hexdigest()


def open_segment(path: Path, size: int | None = None, notes: Path | None = None) -> AnySegment:
    """The segment in the file, kept open for the next search unless the file changes.

    `size` is what was written, by which another whole segment in its place is noticed. With a
    folder for `notes`, a file that was once found sound is not checked again until it changes.
    """
    try:
        status = path.stat()
        if size not in (None, status.st_size):
            raise DamagedSegment("its index file is damaged")
        identity = status.st_size, status.st_ino, status.st_ctime_ns
        known, segment = _open.get(path, (None, None))
        if segment is None or known != identity:
            marker = notes and _marker(path, status, notes)
            is_verified = marker is not None and marker.exists()
            segment = _load(path, status.st_size, is_verified)
            if marker and not is_verified:
                _touch(marker)
            # Searches sweep the files in order, so making room would only drop the next one needed.
            if path in _open or len(_open) < _max_open():
                _open[path] = identity, segment
        return segment
    except OSError as error:
        raise DamagedSegment(f"its index file cannot be read ({error.strerror})") from error


def note_sound(path: Path, notes: Path) -> None:
    """Spare searches the check of a file that was just written."""
    _touch(_marker(path, path.stat(), notes))


def is_noted_sound(path: Path, notes: Path) -> bool:
    return _marker(path, path.stat(), notes).exists()


def _marker(path: Path, status: os.stat_result, notes: Path) -> Path:
    # Any write changes the ctime, which unlike the mtime cannot be set back.
    return notes / f"{path.name}-{status.st_size}-{status.st_ino}-{status.st_ctime_ns}"


def _touch(marker: Path) -> None:
    with suppress(OSError):  # without it, the file is only checked once more
        marker.parent.mkdir(parents=True, exist_ok=True)
        marker.touch()


def close_deleted() -> None:
    """A file that is still mapped keeps its space on the disk."""
    for path in list(_open):
        if not path.exists():
            _open.pop(path, None)


@cache
def _max_open() -> int:
    """Each open segment holds a file descriptor, of which a process starts with few."""
    return min(raise_open_file_limit(2 * _MAX_OPEN) // 2, _MAX_OPEN)  # half are left for the rest


def _load(path: Path, size: int, is_verified: bool) -> AnySegment:
    """Map the file into memory. Kernels do not check bounds, so every byte is checked first."""
    if size <= _PREAMBLE.size:
        raise DamagedSegment("its index file is cut short")
    with path.open("rb") as file:
        content = memoryview(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ))
    magic, version, header_size, checksum = _PREAMBLE.unpack_from(content)
    if magic == _MAGIC and version != FORMAT_VERSION:
        raise DamagedSegment(f"its index has format {version}, and this is {FORMAT_VERSION}")
    rest = content[_PREAMBLE.size :]
    if magic != _MAGIC or not (is_verified or xxhash.xxh3_64_intdigest(rest) == checksum):
        raise DamagedSegment("its index file is damaged")
    offset = _PREAMBLE.size + header_size
    try:
        header = json.loads(bytes(content[_PREAMBLE.size : offset]))
    except ValueError as error:
        raise DamagedSegment("its index file is damaged") from error
    fields: dict[str, Any] = {}
    for name, (dtype, shape) in header["arrays"].items():
        offset += -offset % _ALIGNMENT
        array = np.ndarray(shape, dtype, content, offset)
        fields[name] = array if shape else array.item()
        offset += array.nbytes
    return _KINDS[header["kind"]](**fields)
