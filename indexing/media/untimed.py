"""How many frames a hole took from a file that has no timestamps: a raw stream, or a bare AVI."""

import re
from pathlib import Path
from typing import BinaryIO

import numpy as np

from indexing.media.bitstream import Trait
from indexing.media.packets import AVI_CHUNK_HEADER, Scan, having

_CHUNK_NAME = re.compile(rb"[\w ]{4}")
_LIST_HEADER = 12
_SMALLEST_HOLE = 64  # bytes; the headers of a few chunks of sound take less
_REGULAR_SHARE = 0.75


def swallowed_frames(path: Path, kind: str, scan: Scan) -> dict[int, int]:
    """An estimate of the frames that are gone, by the number of the packet before each hole.

    The size of a hole gives a rough count. Recorders put key frames at a fixed distance, and where
    that is so, the count is moved to the nearest one that keeps their rhythm.
    """
    with path.open("rb") as file:
        holes = _avi_holes(file, scan) if kind == "avi" else _raw_holes(file, scan)
    if not holes:
        return {}
    frame_bytes = max(1, (scan.last_byte - sum(holes.values())) / len(scan.packets))
    keys = np.flatnonzero(having(scan.packets, Trait.KEY))
    run_of = {packet: int(np.searchsorted(keys, packet, "right")) - 1 for packet in holes}
    lengths = np.diff(keys)
    rhythm = _rhythm(np.delete(lengths, [n for n in run_of.values() if 0 <= n < len(lengths)]))
    counts = {packet: round(size / frame_bytes) for packet, size in holes.items()}
    last_in_run = {run: packet for packet, run in run_of.items()}
    for run, packet in last_in_run.items():
        if rhythm and 0 <= run < len(lengths):
            others = sum(counts[each] for each in holes if run_of[each] == run) - counts[packet]
            fewest = -(int(lengths[run]) + others) % rhythm
            counts[packet] = fewest + rhythm * max(0, round((counts[packet] - fewest) / rhythm))
    return {packet: count for packet, count in counts.items() if count}


def _rhythm(lengths: np.ndarray) -> int | None:
    usual = int(np.median(lengths)) if len(lengths) else None
    return usual if usual and np.mean(lengths == usual) >= _REGULAR_SHARE else None


def _raw_holes(file: BinaryIO, scan: Scan) -> dict[int, int]:
    """The zeros in each flawed packet. With no container, a hole is part of the packet before."""
    positions = scan.packets["position"]
    holes = {}
    for packet in np.flatnonzero(having(scan.packets[:-1], Trait.FLAWED)).tolist():
        if 0 <= positions[packet] < positions[packet + 1]:
            file.seek(positions[packet])
            holes[packet] = file.read(positions[packet + 1] - positions[packet]).count(0)
    return holes


def _avi_holes(file: BinaryIO, scan: Scan) -> dict[int, int]:
    """The bytes after each packet that are not chunks."""
    starts = (scan.packets["position"] - AVI_CHUNK_HEADER).tolist()
    return {
        packet: int(scan.unread_before[packet + 1])
        for packet in np.flatnonzero(scan.unread_before[1:] > _SMALLEST_HOLE).tolist()
        if starts[packet] >= 0 and not _are_chunks(file, starts[packet], starts[packet + 1])
    }


def _are_chunks(file: BinaryIO, start: int, end: int) -> bool:
    while start < end:
        file.seek(start)
        name, size = file.read(4), int.from_bytes(file.read(4), "little")
        if not _CHUNK_NAME.fullmatch(name):
            return False
        start += _LIST_HEADER if name in (b"RIFF", b"LIST") else AVI_CHUNK_HEADER + size + size % 2
    return start == end
