"""Finding where something starts in the middle of a large file."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from indexing.media.parts import Bytes


class Signature(NamedTuple):
    """A `pattern` with a fixed `word` in it, which can be looked for many times as fast."""

    pattern: bytes
    word: bytes
    before: int = 0  # bytes of the pattern that precede the word

    def is_at(self, data: Bytes, position: int) -> bool:
        return bool(re.compile(self.pattern, re.DOTALL).match(data, position))

    def places(self, data: Bytes, start: int, end: int) -> Iterator[int]:
        while (found := data.find(self.word, start + self.before, end)) >= 0:
            start = found - self.before + 1
            if self.is_at(data, start - 1):
                yield start - 1


MP4 = Signature(rb"\0\0\0[\x0c-\xff]ftyp[ -~]{4}", b"ftyp", 4)
MP4_FRAGMENT = Signature(rb"....moof\0\0\0\x10mfhd", b"moof", 4)
MATROSKA = Signature(rb"\x1a\x45\xdf\xa3.{1,8}\x42[\x82\x86]", b"\x1a\x45\xdf\xa3")
AVI = Signature(rb"RIFF....AVI LIST", b"AVI LIST", 8)
TRANSPORT_STREAM = Signature(rb"G\x40\0[\x10-\x3f].{184}(?:G.{187}){7}", b"G\x40\0")
RECORDINGS = (
    *(MP4, MATROSKA, AVI, TRANSPORT_STREAM),
    Signature(rb"FLV\x01[\x01\x05]\0\0\0\x09", b"FLV\x01"),
    Signature(rb"\x30\x26\xb2\x75\x8e\x66\xcf\x11", b"\x30\x26\xb2\x75"),  # ASF
    Signature(rb"HXV[ST].{12}HX[AV]F", b"HXV"),
)


def is_recording_at(data: Bytes, position: int) -> bool:
    return position < len(data) and any(each.is_at(data, position) for each in RECORDINGS)


def next_recording(data: Bytes, start: int) -> int | None:
    end = len(data)
    for each in RECORDINGS:
        end = next(each.places(data, start, end), end)
    return end if end < len(data) else None
