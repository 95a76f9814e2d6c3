"""Which packets are frames, and in what order they are shown.

The packets' own timestamps usually tell. That is checked by decoding the start of the video, and
the whole of it is decoded only if the check fails.
"""

from collections.abc import Generator
from contextlib import closing
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import av
import numpy as np

from indexing.media import containers
from indexing.media.bitstream import Trait
from indexing.media.decoding import Manner, decode_packets
from indexing.media.errors import UnreadableMedia
from indexing.media.limits import MAX_VIDEO_PIXELS, size_limit
from indexing.media.packets import Scan, having, packets_from

_CHECKED_FRAMES = 12


@dataclass(frozen=True)
class Order:
    packet_of_frame: np.ndarray
    first_picture: av.VideoFrame
    unshown_at_start: int  # packets that depend on a key frame from before the file begins


def find_order(path: Path, stream: av.VideoStream, scan: Scan) -> Order:
    with closing(decoded_pictures(path, stream.index, scan, "careful")) as pictures:
        first = next(pictures, None)
        if first is None and not stream.width:  # FFmpeg forgets a size that it has refused
            raise UnreadableMedia(
                "No frame of the video can be decoded: their size is unreadable or too large. "
                + size_limit(MAX_VIDEO_PIXELS)
            )
        if first is None:
            raise UnreadableMedia("No frame of the video can be decoded.")
        first_packet, first_picture = first
        opening = [first_packet, *(number for number, _ in islice(pictures, _CHECKED_FRAMES - 1))]

    stated = _stated_order(stream, scan, first_picture)
    start = 0
    if stated is not None and first_packet in stated:
        start = int(np.flatnonzero(stated == first_packet)[0])
        # An MP4 lists its frames, so there one that will not decode still has its number.
        is_listed = containers.format_of(stream.container) == "mov"
        checked = stated[start : start + len(opening)]
        is_damaged = having(scan.packets[: max(opening) + 1], Trait.TROUBLED).any()
        if checked.tolist() == opening or (is_listed and is_damaged):
            start = 0 if is_listed else start
            return Order(stated[start:], first_picture, start)

    decoded = np.fromiter(
        (n for n, _ in decoded_pictures(path, stream.index, scan, "rough")), np.int64
    )
    decoded = decoded[np.sort(np.unique(decoded, return_index=True)[1])]
    unshown = int((~having(scan.packets[:first_packet], Trait.HIDDEN)).sum())
    return Order(_with_undecodable(decoded, scan, first_picture), first_picture, unshown)


def _stated_order(stream: av.VideoStream, scan: Scan, first: av.VideoFrame) -> np.ndarray | None:
    """The order that the container implies, or None if it cannot be relied on."""
    codec = stream.codec_context
    kind = containers.format_of(stream.container)
    if codec.name == "h264" and first.interlaced_frame:
        return None  # any frame may come as two packets, one for each field
    shown = np.flatnonzero(~having(scan.packets, Trait.HIDDEN))
    stamps = scan.packets["stamp"][shown]
    if kind in containers.RAW_STREAMS | containers.DECODING_TIME_ONLY or np.isnan(stamps).any():
        may_reorder = codec.has_b_frames or scan.settings_changed
        return None if may_reorder else shown
    # Frames never cross a key frame, so sorting between them survives a clock that starts again.
    groups = np.cumsum(having(scan.packets, Trait.KEY))[shown]
    if codec.has_b_frames or scan.settings_changed or kind == "mov":
        return shown[np.lexsort((stamps, groups))]
    return shown


def _with_undecodable(decoded: np.ndarray, scan: Scan, first: av.VideoFrame) -> np.ndarray:
    """Give a number to each packet that should have made a frame, so that its loss is reported."""
    absent = ~having(scan.packets, Trait.HIDDEN)
    absent[decoded] = False
    if first.interlaced_frame:  # the packet after a frame's own may be its second field
        absent[decoded[decoded + 1 < len(absent)] + 1] = False
    # Those before the second frame's packet belong to a start that was cut off.
    absent[: decoded[:2].max()] = False
    lost = np.flatnonzero(absent)
    return np.insert(decoded, np.searchsorted(np.maximum.accumulate(decoded), lost), lost)


def decoded_pictures(
    path: Path, stream_index: int, scan: Scan, manner: Manner, first: int = 0
) -> Generator[tuple[int, av.VideoFrame], None, None]:
    with containers.open_video(path, scan.part) as container:
        stream = container.streams[stream_index]
        assert isinstance(stream, av.VideoStream)
        packets = packets_from(path, scan.part, container, stream_index, scan.packets, first)
        for number, picture in decode_packets(stream, packets, manner):
            if picture is not None:
                yield number, picture
