"""What can be told about a packet without decoding it."""

from collections.abc import Iterator
from enum import IntFlag

_START_CODE = b"\x00\x00\x01"
_ZERO_RUN = bytes(32)  # an encoder never writes three zeros in a row inside a unit
_H264_SLICE, _H264_IDR_SLICE, _H264_SPS, _H264_PPS = 1, 5, 7, 8
_HEVC_SPS, _HEVC_PPS = 33, 34
_VP8_SHOWN = 0x10
_MPEG4_PLACEHOLDER_BYTES = 8  # a header that says "the same again", and nothing else


class Trait(IntFlag):
    KEY = 1  # decoding can start here
    CLEAN_START = 2  # an H.264 IDR picture: nothing after it refers to anything before it
    UNREFERENCED = 4  # no other picture is predicted from it
    FLAWED = 8  # cut short or overwritten
    HIDDEN = 16  # the file asks for it to be decoded but not shown
    SUSPECT = 32  # the container lost its place at or near it, as it also does at a clean join
    TROUBLED = FLAWED | SUSPECT


class Inspector:
    """Looks at one stream's packets, in the order of the file."""

    def __init__(self, codec: str, extradata: bytes) -> None:
        self._codec = codec
        self._length_size = 0  # of the number before each unit; 0 where start codes part them
        place = 4 if codec == "h264" else 21
        if extradata[:1] == b"\x01" and len(extradata) > place:
            self._length_size = (extradata[place] & 3) + 1
        self._header = extradata
        self.settings_changed = False  # whether the header's parameter sets were ever replaced

    def traits(self, data: bytes, is_key: bool) -> int:
        traits = Trait.KEY if is_key else 0
        if self._codec not in ("h264", "hevc"):
            return traits | Trait.HIDDEN if self._makes_no_picture(data) else traits
        has_settings = False
        slice_headers = []
        for start, end in self._units(data):
            if not start < end <= len(data) or data[start] & 0x80:
                return Trait.FLAWED
            hole = data.find(_ZERO_RUN, start, end)
            kind = data[start] & 31 if self._codec == "h264" else data[start] >> 1
            if kind in (
                (_H264_SPS, _H264_PPS) if self._codec == "h264" else (_HEVC_SPS, _HEVC_PPS)
            ):
                has_settings = True
                self.settings_changed |= data[start:end].rstrip(b"\0") not in self._header
            elif self._codec == "h264" and _H264_SLICE <= kind <= _H264_IDR_SLICE:
                slice_headers.append(data[start])
            elif self._codec == "h264" or kind >= 32:
                continue  # recorders put anything at all into units that are not picture
            if hole >= 0 and (self._length_size or data[hole:end].strip(b"\0")):
                traits |= Trait.FLAWED
        if slice_headers and not traits & Trait.FLAWED:
            if slice_headers[0] & 31 == _H264_IDR_SLICE:
                traits |= Trait.CLEAN_START | Trait.KEY  # after damage, FFmpeg may not say so
            elif not has_settings and not any(header & 0x60 for header in slice_headers):
                traits |= Trait.UNREFERENCED
        if self.settings_changed and not has_settings:
            traits &= ~Trait.KEY  # a decoder that started here would have the old settings
        return traits

    def _makes_no_picture(self, data: bytes) -> bool:
        if self._codec == "vp8":
            return not data[0] & _VP8_SHOWN
        return self._codec == "mpeg4" and len(data) <= _MPEG4_PLACEHOLDER_BYTES

    def _units(self, data: bytes) -> Iterator[tuple[int, int]]:
        """Where each NAL unit starts and ends. In a damaged packet these are nonsense."""
        if self._length_size:
            end = 0
            while end < len(data):
                start = end + self._length_size
                end = start + int.from_bytes(data[end:start])
                yield start, end
        else:
            code = data.find(_START_CODE)
            while code >= 0:
                start = code + len(_START_CODE)
                code = data.find(_START_CODE, start)
                yield start, code if code >= 0 else len(data)
