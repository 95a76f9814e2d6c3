"""Motion JPEG that was saved as a camera sends it, with a boundary and headers before each frame.

It is read as a plain run of JPEGs, since cameras are careless with boundaries and lengths.
"""

import re
from pathlib import Path

import numpy as np

_FIRST_FRAME = re.compile(
    rb"content-type: *image/jpe?g(?:[ -~]*\r?\n){1,12}(?=\xff\xd8\xff)", re.IGNORECASE
)
_STAMP = re.compile(rb"x-timestamp: *(\d{1,12}\.\d+)", re.IGNORECASE)
_HEADER_BYTES = 512
SEARCHED_BYTES = 1 << 20  # a recording may start in the middle of a frame


def first_frame_position(head: bytes) -> int | None:
    found = _FIRST_FRAME.search(head)
    return found and found.end()


def header_stamps(path: Path, positions: np.ndarray) -> np.ndarray | None:
    """Each frame's seconds, NaN where its header has none. None if the camera gives no times."""
    stamps = np.full(len(positions), np.nan)
    with path.open("rb", buffering=0) as file:
        for number, position in enumerate(positions.tolist()):
            file.seek(start := max(0, position - _HEADER_BYTES))
            if found := _STAMP.findall(file.read(max(0, position - start))):
                stamps[number] = float(found[-1])
            elif number == 1:
                return None
    return stamps if len(np.unique(stamps[:100])) > 1 else None
