"""The boxes of an MP4, for what FFmpeg passes over: other recordings, and all after bad bytes."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from indexing.media import signatures
from indexing.media.parts import Bytes, Part

_BOX_NAME = re.compile(rb"[ -~\xa9]{4}")
_LISTS_SIZES = 0x02  # in the third byte of a run's flags
_ZEROED = bytes(32)  # longer than a row, which has a size in it


class Mp4Box(NamedTuple):
    name: bytes
    start: int
    body: int
    end: int  # as stated, so past the end of a file that is cut short


def boxes(data: Bytes, start: int, end: int) -> Iterator[Mp4Box]:
    """Those that follow one another from `start`, until something is not one."""
    while start + 8 <= end and _BOX_NAME.fullmatch(name := data[start + 4 : start + 8]):
        size, body = int.from_bytes(data[start : start + 4]) or end - start, start + 8
        if size == 1:
            size, body = int.from_bytes(data[body : body + 8]), body + 8
        if start + size < body:
            return
        yield Mp4Box(name, start, body, start + size)
        start += size


def embedded_videos(data: Bytes, start: int) -> Iterator[tuple[int, int]]:
    """Where each MP4 or MOV lies in a picture's file. Makers mark them in many ways, or not."""
    while found := next(signatures.MP4.places(data, start, len(data)), None):
        start, names = found, set[bytes]()
        for box in boxes(data, start, len(data)):
            if box.name == b"ftyp" and names:
                break
            names.add(box.name)
            start = min(box.end, len(data))
        if names & {b"moov", b"mdat"}:
            yield found, start
        start = max(start, found + 1)


def with_layout(data: Bytes, part: Part) -> Part:
    """The part, ended where another MP4 starts, and with its damaged fragments blanked."""
    end = _end_of_file(data, part.start, part.end or len(data))
    position, is_fragmented = part.start, False
    blanked, indexes = [], []
    while position < end:
        for box in boxes(data, position, end):
            if box.end > end or (box.name == b"moof" and not _is_sound_fragment(data, box, end)):
                break
            if box.name == b"moov":
                is_fragmented = data.find(b"mvex", box.body, box.end) >= 0
            elif box.name == b"sidx":
                indexes.append((box.start, box.end))
            position = box.end
        resumed = _next_fragment(data, position + 8, end) if is_fragmented else None
        if resumed is None:
            break
        blanked.append((position, resumed))
        position = resumed
    if blanked:  # an index would send FFmpeg to the fragments that are gone
        blanked += indexes
    relative = tuple((first - part.start, last - part.start) for first, last in sorted(blanked))
    return replace(part, end=end if end < len(data) else None, blanked=relative)


def _end_of_file(data: Bytes, start: int, end: int) -> int:
    last, has_contents = None, False
    for last in boxes(data, start, end):
        if last.name == b"ftyp" and has_contents:
            return last.start
        has_contents |= last.name == b"moov"
    if not last or not has_contents or last.end == end:
        return end
    if signatures.is_recording_at(data, last.end):
        return last.end
    return next(signatures.MP4.places(data, last.body, end), end)  # its last box may be cut short


def _next_fragment(data: Bytes, start: int, end: int) -> int | None:
    for found in signatures.MP4_FRAGMENT.places(data, start, end):
        box = next(boxes(data, found, end), None)
        if box and _is_sound_fragment(data, box, end):
            return box.start
    return None


def _is_sound_fragment(data: Bytes, fragment: Mp4Box, end: int) -> bool:
    """Whether its tables are whole, and a box for its frames follows."""
    return bool(next(boxes(data, fragment.end, end), None)) and _is_whole(data, fragment)


def _is_whole(data: Bytes, box: Mp4Box) -> bool:
    if box.name == b"trun":
        table = data[box.body : box.end]
        return len(table) > 2 and not (table[2] & _LISTS_SIZES and _ZEROED in table)
    if box.name not in (b"moof", b"traf"):
        return True
    inner = list(boxes(data, box.body, box.end))
    is_filled = bool(inner) and inner[-1].end == box.end
    return is_filled and all(_is_whole(data, each) for each in inner if each.name != box.name)
