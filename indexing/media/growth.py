"""A picture that grows in mid-file, as when a camera goes from its small stream to its large."""

from contextlib import closing
from itertools import islice
from pathlib import Path

import av
import numpy as np

from indexing.media.bitstream import Trait
from indexing.media.ordering import decoded_pictures
from indexing.media.packets import Scan, having

_MOST_SHRUNK = 2  # times, a side. More than this would hide what the larger frames show.
_NOTICEABLE = 1.5


def picture_for_display(
    path: Path, stream: av.VideoStream, scan: Scan, first: av.VideoFrame
) -> tuple[av.VideoFrame, list[str]]:
    """The picture whose size every frame is given, which is usually the first, and any warning."""
    largest = max([first, *_later_pictures(path, stream, scan)], key=lambda p: p.width * p.height)
    growth = (largest.width * largest.height / (first.width * first.height)) ** 0.5
    grows = (
        f"The picture grows from {first.width} x {first.height} to "
        f"{largest.width} x {largest.height}, and all of it is searched at the"
    )
    if growth > _MOST_SHRUNK:
        return largest, [f"{grows} larger size."]
    return first, [f"{grows} first size, in which fine detail is lost."] * (growth > _NOTICEABLE)


def _later_pictures(path: Path, stream: av.VideoStream, scan: Scan) -> list[av.VideoFrame]:
    """The key frames that are likeliest to be large: before the largest packet, and the last."""
    keys = np.flatnonzero(having(scan.packets, Trait.KEY))
    if len(keys) < 2 or (stream.codec_context.name in ("h264", "hevc") and not scan.may_resize):
        return []
    before_largest = keys.take(keys.searchsorted(scan.largest_packet, "right") - 1, mode="clip")
    pictures = []
    for key in {int(before_largest), int(keys[-1])} - {int(keys[0])}:
        with closing(decoded_pictures(path, stream.index, scan, "careful", key)) as run:
            pictures += [picture for _, picture in islice(run, 1)]
    return pictures
