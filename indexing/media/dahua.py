"""What FFmpeg leaves unread in a Dahua recorder's .dav file."""

import re
from pathlib import Path
from typing import BinaryIO

import numpy as np

_FRAME_HEADER = re.compile(rb"DHAV[\xf0\xf1\xfc\xfd]")
_ONE_FRAME_AFTER_ANOTHER = re.compile(rb"dhav....DHAV[\xf0\xf1\xfc\xfd]", re.DOTALL)
_PREDICTED_FRAME = b"DHAV\xfc"
_SEARCHED_BYTES = 2 << 20
_LONGEST_RUN_BYTES = 64 << 20  # from one key frame to the next
_COUNTER_OFFSET = 20  # in a frame's header, of 16 bits that count milliseconds
_COUNTER_PERIOD = 65.536
_CLOCK_CHANGES = (3600, -3600, 1800, -1800)  # seconds
_CLOCK_ROUNDING = 1.5  # seconds; the wall clock has only whole ones


def first_frame_position(file: BinaryIO) -> int | None:
    """Where Dahua frames begin, in a file that opens with an index or in the middle of a frame."""
    file.seek(0)
    head = file.read(_SEARCHED_BYTES)
    first = _ONE_FRAME_AFTER_ANOTHER.search(head) and _FRAME_HEADER.search(head)
    return first.start() if first else None


def frames_passed_over(path: Path, first_position: int) -> int:
    """How many frames come before the first key frame. FFmpeg drops them without a word."""
    with path.open("rb") as file:
        return file.read(min(first_position, _LONGEST_RUN_BYTES)).count(_PREDICTED_FRAME)


def exact_stamps(path: Path, positions: np.ndarray, rough: np.ndarray) -> np.ndarray:
    """Each frame's time by the recorder's millisecond counter.

    FFmpeg's stamps, `rough`, jump to the whole second whenever the wall clock ticks, which puts
    frames up to a second out. They decide only where the counter stands still or starts again.
    """
    counter = np.empty(len(positions))
    with path.open("rb", buffering=0) as file:
        for number, position in enumerate(positions.tolist()):
            file.seek(position + _COUNTER_OFFSET)
            counter[number] = int.from_bytes(file.read(2), "little") / 1000
    counted, clocked = np.diff(counter), np.diff(rough)
    # Where the clocks change, the wall clock jumps and the counter runs on as from any frame.
    ran = counted % _COUNTER_PERIOD
    for change in _CLOCK_CHANGES:
        is_change = (ran > 0) & (ran < _CLOCK_ROUNDING) & (abs(clocked - change) < _CLOCK_ROUNDING)
        clocked -= change * is_change
    rough = rough[0] + np.concatenate([[0], np.cumsum(clocked)])
    steps = counted + _COUNTER_PERIOD * np.round((clocked - counted) / _COUNTER_PERIOD)
    steps = np.where((counted != 0) & (abs(steps - clocked) < _CLOCK_ROUNDING), steps, clocked)
    elapsed = np.concatenate([[0], np.cumsum(steps)])
    keeps_time = abs(rough[0] + elapsed - rough) < 2 * _CLOCK_ROUNDING + abs(elapsed) / 1000
    return rough[0] + elapsed if keeps_time.all() else rough
