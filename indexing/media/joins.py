"""Where one recording ends, in a file of several that were joined byte for byte.

FFmpeg would stop there, or decode the next with the settings of the first.
"""

import re
from dataclasses import replace

from indexing.media import mp4
from indexing.media.parts import Bytes, Part

_MATROSKA = rb"\x1a\x45\xdf\xa3.{1,8}\x42[\x82\x86]"
_AVI = rb"RIFF....AVI LIST"
RECORDING_START = re.compile(
    rb"\0\0\0[\x0c-\xff]ftyp[ -~]{4}|%b|%b|FLV\x01[\x01\x05]\0\0\0\x09" % (_MATROSKA, _AVI)
    + rb"|\x30\x26\xb2\x75\x8e\x66\xcf\x11|HXV[ST].{12}HX[AV]F"
    + rb"|G\x40\x00[\x10-\x3f].{184}(?:G.{187}){7}",
    re.DOTALL,
)


def with_layout(data: Bytes, part: Part) -> Part:
    """The part, with its end and what must be passed over in it."""
    head, end = data[part.start : part.start + 32], part.start
    if re.match(_MATROSKA, head, re.DOTALL):
        end = _end_of_element(data, _end_of_element(data, end))  # the header, then the rest
    elif re.match(_AVI, head, re.DOTALL):
        while end == part.start or data[end : end + 12 : 11] == b"RX":  # RIFF....AVIX goes on
            size = int.from_bytes(data[end + 4 : end + 8], "little")
            end += 8 + size + size % 2
    else:
        return mp4.with_layout(data, part)
    is_joined = end < len(data) and RECORDING_START.match(data, end)
    return replace(part, end=end) if is_joined else part


def _end_of_element(data: Bytes, start: int) -> int:
    """Of a Matroska element with a name of four bytes. An unknown size is a very large one."""
    length = 9 - int.from_bytes(data[start + 4 : start + 5]).bit_length()
    size = int.from_bytes(data[start + 4 : start + 4 + length]) % (1 << 7 * length)
    return min(start + 4 + length + size, len(data))
