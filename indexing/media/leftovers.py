"""What a video's file holds besides the frames that were read.

Further streams and recordings become sources of their own. Whatever else is sizeable is counted as
not searched, so that a kind of file that we have never met cannot pass for one that was read.
"""

import zlib
from collections.abc import Sequence
from dataclasses import dataclass, replace

import av
import numpy as np
from av.stream import Disposition

from indexing.media import containers, mp4, signatures
from indexing.media.bitstream import Trait
from indexing.media.packets import Scan, having
from indexing.media.parts import Bytes, Part
from indexing.media.timeline import Timeline

_SIZEABLE_SHARE = 0.05
_SIZEABLE_SECONDS = 5
_FEWEST_HIDDEN_SECONDS = 0.5  # every cut hides a frame or two
_BLOCK_BYTES = 4096
_SAMPLED_BLOCKS = 128
_DENSE = 0.7  # compressed pictures do not shrink to this share. Padding and indexes do.
_LARGE_TAIL_BYTES = 1 << 16
_MOST_RECORDINGS = 1000  # in one file
Stretch = tuple[int, int]


@dataclass(frozen=True)
class Leftovers:
    parts: tuple[Part, ...] = ()
    seconds: float = 0  # an estimate of the footage that no source will hold
    warnings: tuple[str, ...] = ()


def find_leftovers(
    data: Bytes, part: Part, stream: av.VideoStream, scan: Scan, timeline: Timeline
) -> Leftovers:
    kind, end = containers.format_of(stream.container), part.end or len(data)
    read = (scan.stretches + part.start).tolist()
    if kind == "mov":
        tables = (box for box in mp4.boxes(data, part.start, end) if box.name in (b"moov", b"moof"))
        read += [(box.start, box.end) for box in tables]
    gaps = gaps_between(read, part.start, end)
    following = _next_recording(data, part, scan, gaps)
    if following is not None:
        gaps = [(first, min(last, following)) for first, last in gaps if first < following]
        end = following

    parts, warnings = [], []
    if part.stream is None:  # the first stream answers for the others, and for the next recording
        others = _other_streams(stream, scan)
        parts += [replace(part, stream=index, blanked=()) for index in others]
        if following is not None:
            after = part.after + timeline.duration
            parts.append(Part(following, number=part.number + 1, after=after))

    hidden = _hidden_frames(stream, scan) * timeline.interval
    if hidden >= _FEWEST_HIDDEN_SECONDS:
        warnings.append(
            f"The file's edit list hides about {hidden:.1f} s of its frames, which are not "
            "searched. To search them, add a copy that is saved without the edit."
        )
    else:
        hidden = 0
    unshown = timeline.unshown_at_start * timeline.interval  # of which the timeline has warned
    if unshown >= min(_SIZEABLE_SHARE * timeline.duration, _SIZEABLE_SECONDS):
        hidden += unshown
    unread = dense_bytes(data, gaps)
    rate = timeline.interval * len(timeline.times) / max(1, scan.packet_bytes)  # seconds a byte
    known = hidden + sum(last - first for first, last in timeline.missing)
    # Bytes tell time only roughly, so a loss that is already reported may be twice its length.
    seconds = unread * rate - known if unread * rate > 2 * known else 0
    is_sizeable = unread >= _SIZEABLE_SHARE * (end - part.start) or seconds >= _SIZEABLE_SECONDS
    if seconds and (is_sizeable or part.blanked):
        warnings.append(
            f"The file may be damaged, or hold more than one recording: {unread:,} of its bytes "
            f"({unread / (end - part.start):.0%}) gave no frames, and are not searched."
        )
    else:
        seconds, tail = 0, end - part.start - scan.last_byte
        if kind in containers.BROADCAST_STREAMS and tail > max(end // 10, _LARGE_TAIL_BYTES):
            warnings.append(f"The file may be damaged: its last {tail:,} bytes gave no frames.")
    return Leftovers(tuple(parts), round(hidden + seconds, 3), tuple(warnings))


def gaps_between(stretches: Sequence[Sequence[int]], start: int, end: int) -> list[Stretch]:
    """What lies from `start` to `end`, in none of the stretches."""
    gaps = []
    for first, last in sorted([*map(tuple, stretches), (end, end)]):
        if min(first, end) > start:
            gaps.append((start, min(first, end)))
        start = max(start, last)
    return gaps


def dense_bytes(data: Bytes, gaps: Sequence[Stretch]) -> int:
    """About how many bytes in the larger gaps could be compressed pictures."""
    large = np.array([gap for gap in gaps if gap[1] - gap[0] >= _BLOCK_BYTES])
    if not len(large):
        return 0
    passed = np.cumsum(large[:, 1] - large[:, 0])
    dense = 0
    for place in ((np.arange(_SAMPLED_BLOCKS) + 0.5) * passed[-1] / _SAMPLED_BLOCKS).astype(int):
        gap = passed.searchsorted(place, "right")
        first = large[gap, 1] - max(passed[gap] - place, _BLOCK_BYTES)
        dense += len(zlib.compress(data[first : first + _BLOCK_BYTES], 1)) > _DENSE * _BLOCK_BYTES
    return int(passed[-1] * dense / _SAMPLED_BLOCKS)


def _next_recording(data: Bytes, part: Part, scan: Scan, gaps: Sequence[Stretch]) -> int | None:
    """Where another starts, after the last of this one's frames."""
    if part.is_clip or part.number >= _MOST_RECORDINGS:
        return None
    if part.end:
        return part.end
    if not gaps or gaps[-1][1] < len(data):
        return None
    start = max(min(gaps[-1][0], part.start + scan.last_byte), part.start + 1)
    found = signatures.next_recording(data, start)
    if found and signatures.TRANSPORT_STREAM.is_at(data, found):  # its tables go on in its padding
        return found if dense_bytes(data, gaps[-1:]) else None
    return found


def _other_streams(stream: av.VideoStream, scan: Scan) -> list[int]:
    """Those with moving pictures. Covers and the pictures of chapters are not footage."""
    return sorted(
        each.index
        for each in containers.video_streams(stream.container)
        if each.index != stream.index
        and scan.packet_counts[each.index] > 1
        and not each.disposition & Disposition.timed_thumbnails
    )


def _hidden_frames(stream: av.VideoStream, scan: Scan) -> int:
    """FFmpeg marks those next to an edit, and leaves the rest out of its index altogether."""
    if containers.format_of(stream.container) != "mov":
        return 0
    listed = len(stream.index_entries)
    marked = int(having(scan.packets, Trait.HIDDEN).sum())
    return max(0, (stream.frames or listed) - listed + marked)
