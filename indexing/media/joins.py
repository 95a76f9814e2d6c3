"""Where one recording ends, in a file of several that were joined byte for byte.

FFmpeg would stop there, or decode the next with the settings of the first.
"""

from dataclasses import replace

from indexing.media import mp4, signatures
from indexing.media.parts import Bytes, Part


def with_layout(data: Bytes, part: Part) -> Part:
    """The part, with its end and what must be passed over in it."""
    end = part.start
    if signatures.MATROSKA.is_at(data, end):
        end = _end_of_element(data, _end_of_element(data, end))  # the header, then the rest
    elif signatures.AVI.is_at(data, end):
        while end == part.start or data[end : end + 12 : 11] == b"RX":  # RIFF....AVIX goes on
            size = int.from_bytes(data[end + 4 : end + 8], "little")
            end += 8 + size + size % 2
    else:
        return mp4.with_layout(data, part)
    return replace(part, end=end) if signatures.is_recording_at(data, end) else part


def _end_of_element(data: Bytes, start: int) -> int:
    """Of a Matroska element with a name of four bytes. An unknown size is a very large one."""
    length = 9 - int.from_bytes(data[start + 4 : start + 5]).bit_length()
    size = int.from_bytes(data[start + 4 : start + 4 + length]) % (1 << 7 * length)
    return min(start + 4 + length + size, len(data))
