"""What a picture's first bytes say, in formats that Pillow decodes as soon as it opens them."""

import re
import struct
from typing import NamedTuple

from indexing.media import mp4
from indexing.media.parts import Bytes

_HEIF_SIZE = re.compile(rb"\0\0\0\x14ispe\0{4}(.{8})", re.DOTALL)
_HEADER_BYTES = 1 << 16
_JXL_STREAM, _JXL_BOXES = b"\xff\x0a", b"\0\0\0\x0cJXL "
_JXL_SHAPES = (None, (1, 1), (12, 10), (4, 3), (3, 2), (16, 9), (5, 4), (2, 1))


class JxlHeader(NamedTuple):
    size: tuple[int, int]
    is_animated: bool


def stated_sizes(data: Bytes) -> list[tuple[int, int]]:
    head = data[:_HEADER_BYTES]
    if head[4:8] == b"ftyp":
        return [struct.unpack(">II", size) for size in _HEIF_SIZE.findall(head)]
    match head[8:16]:
        case b"WEBPVP8X":
            height, width = divmod(int.from_bytes(head[24:30], "little"), 1 << 24)
            return [(width + 1, height + 1)]
        case b"WEBPVP8L":
            height, width = divmod(int.from_bytes(head[21:25], "little") % (1 << 28), 1 << 14)
            return [(width + 1, height + 1)]
        case b"WEBPVP8 ":
            width, height = struct.unpack_from("<HH", head, 26)
            return [(width % (1 << 14), height % (1 << 14))]
    return [header.size] if (header := jxl_header(data)) else []


def jxl_header(data: Bytes) -> JxlHeader | None:
    """By ISO/IEC 18181-1. None if it is not JPEG XL."""
    start = 0
    if data[:8] == _JXL_BOXES:
        streams = (box for box in mp4.boxes(data, 0, len(data)) if box.name in (b"jxlc", b"jxlp"))
        start = next((box.body + 4 * (box.name == b"jxlp") for box in streams), 0)
    if data[start : start + 2] != _JXL_STREAM:
        return None
    bits = _Bits(data[start + 2 : start + 64])
    size = bits.size()
    if bits.take(1) or not bits.take(1):  # all is default, or there are no extra fields
        return JxlHeader(size, False)
    bits.take(3)  # the orientation
    if bits.take(1):
        bits.size()  # at which it is best shown
    has_preview = bits.take(1)  # which encoders do not write, and we do not read past
    return JxlHeader(size, not has_preview and bool(bits.take(1)))


class _Bits:
    def __init__(self, data: bytes) -> None:
        self._left = int.from_bytes(data, "little")

    def take(self, count: int) -> int:
        self._left, value = divmod(self._left, 1 << count)
        return value

    def size(self) -> tuple[int, int]:
        is_small = self.take(1)

        def side() -> int:
            if is_small:
                return 8 * (self.take(5) + 1)
            return self.take((9, 13, 18, 30)[self.take(2)]) + 1

        height = side()
        shape = _JXL_SHAPES[self.take(3)]
        return (height * shape[0] // shape[1] if shape else side()), height
