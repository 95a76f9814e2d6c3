"""Where the pictures in a JPEG's file lie, and whether one is whole."""

import re
from collections.abc import Iterator

import simplejpeg

from indexing.media.parts import Bytes

START, END = b"\xff\xd8\xff", b"\xff\xd9"
_MARKER = re.compile(rb"\xff[\xc0-\xcf\xd8-\xfe]")
_PICTURE_START = re.compile(rb"\xff\xd8\xff(?:[\xe0-\xef]..[A-Za-z]{3}|\xdb\0[\x43\x84\xc5])", re.S)
_SCAN_START = 0xDA
_LOSS = re.compile(
    r"premature end|bad (huffman|arithmetic) code|instead of RST"
    r"|\d\d+ extraneous bytes before marker 0x(d[0-79]|c4|da)",
    re.IGNORECASE,
)
_BLANK = 128  # what the decoder gives for blocks that it has no data for
_SLIGHT_SHARE = 0.02


def stretches(data: Bytes, end: int) -> Iterator[tuple[int, int]]:
    """The start and end of the first picture, and of each that follows it."""
    start = 0
    while True:
        yield start, (stop := _end_of_picture(data, start, end))
        if not (found := _PICTURE_START.search(data, stop, end)):
            return
        start = found.start()


def _end_of_picture(data: Bytes, start: int, end: int) -> int:
    position, has_scan = start + 2, False
    while found := _MARKER.search(data, position, end):
        position = found.end()
        if found[0] == END:
            return position
        if has_scan and _PICTURE_START.match(data, found.start()):  # this one was cut short
            return found.start()
        has_scan |= found[0][1] == _SCAN_START
        position += int.from_bytes(data[position : position + 2])
    return end


def damage(picture: bytes) -> str:
    """A sentence if the decoder has to make up some of the picture, which it does in silence."""
    picture = picture.removesuffix(END)
    if not _LOSS.search(_complaint(picture + END)):
        return ""
    unpadded = picture.rstrip(b"\0") + END  # cameras pad, and failed copies leave zeros
    if not _LOSS.search(complaint := _complaint(unpadded)):
        return ""
    try:
        small = simplejpeg.decode_jpeg(unpadded, "GRAY", min_height=1, min_width=1, strict=False)
    except ValueError:
        return "The picture is damaged, so not all of it is searched."
    shown = (small != _BLANK).any(axis=(1, 2)).nonzero()[0]
    share = 1 - (shown[-1] + 1 if len(shown) else 0) / len(small)
    if share >= _SLIGHT_SHARE:
        return f"The picture is damaged: about {share:.0%} of it is blank, and is not searched."
    is_end_of_last_row = "premature" in complaint.lower() and small[-1, -1, 0] == _BLANK
    return "" if is_end_of_last_row else "The picture is damaged, so not all of it is searched."


def _complaint(picture: bytes) -> str:
    try:
        simplejpeg.decode_jpeg(picture, "GRAY", min_height=1, min_width=1)
    except ValueError as error:
        return str(error)
    return ""
