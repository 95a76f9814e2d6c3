"""The table of a video's packets, and finding any one of them again.

A packet is known by its number in the file's order. Seeks land early, late or in the middle of a
packet, so whatever is read after one is recognised by its position and checksum.
"""

import struct
import zlib
from array import array
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

import av
import numpy as np
from av.container import InputContainer
from av.video.stream import VideoStream

from indexing.media import containers, dahua
from indexing.media.bitstream import Inspector, Trait
from indexing.media.errors import UnreadableMedia
from indexing.media.limits import MAX_FRAMES

PACKET = np.dtype([("position", "<i8"), ("stamp", "<f8"), ("checksum", "<u4"), ("traits", "u1")])
_ROW = struct.Struct("<qdIB")  # one PACKET
_SEEK_BY_BYTE = containers.RAW_STREAMS | {"mpegts", "mpeg", "flv"}
AVI_CHUNK_HEADER = 8


@dataclass(frozen=True)
class Scan:
    """What one pass over the packets found. Times are the file's own, in seconds."""

    packets: np.ndarray  # of PACKET; a missing position is -1 and a missing stamp NaN
    unread_before: np.ndarray  # bytes since the previous packet that no stream accounts for
    last_moment: float  # when the last packet of any stream ends
    last_byte: int
    settings_changed: bool
    is_untimed: bool  # the file has no timestamps, so its frames can only be counted


def scan_packets(path: Path, container: InputContainer, stream: VideoStream) -> Scan:
    kind = containers.format_of(container)
    inspector = Inspector(stream.codec_context.name, stream.codec_context.extradata or b"")
    by_decoding_time = kind in ("avi", "asf")  # they have no other
    tick = {each.index: float(each.time_base or 0) for each in container.streams}
    rows = bytearray()
    listed = _AviIndex(container, stream)
    unread_before = array("q")
    unread, last_byte, last_moment = 0, 0, 0.0
    for packet in containers.read_packets(container):
        stamp = packet.dts if by_decoding_time else packet.pts
        stamp = listed.stamp_at(packet.pos, stamp)
        if stamp is not None:
            ends = (stamp + (packet.duration or 0)) * tick[packet.stream_index]
            last_moment = max(last_moment, ends)
        start = last_byte if packet.pos is None else packet.pos
        unread += start - last_byte
        last_byte = start + packet.size
        if packet.stream_index != stream.index:
            continue
        if len(unread_before) == MAX_FRAMES:
            raise UnreadableMedia(f"The video is longer than the limit of {MAX_FRAMES:,} frames.")
        data = bytes(packet)
        traits = inspector.traits(data, packet.is_keyframe)
        if packet.is_corrupt:
            traits = traits & ~Trait.UNREFERENCED | Trait.SUSPECT
        if packet.is_discard:
            traits |= Trait.HIDDEN
        seconds = np.nan if stamp is None else stamp * tick[stream.index]
        rows += _ROW.pack(_position(packet), seconds, zlib.crc32(data), traits)
        unread_before.append(unread)
        unread = 0
    packets = np.frombuffer(rows, PACKET)
    if kind == "dhav" and len(packets):
        packets["stamp"] = dahua.exact_stamps(path, packets["position"], packets["stamp"])
    is_untimed = kind in containers.RAW_STREAMS or (
        kind == "avi" and any(listed.stamp_at(last) is None for last in packets["position"][-1:])
    )
    return Scan(
        packets,
        np.asarray(unread_before),
        last_moment,
        last_byte,
        inspector.settings_changed,
        is_untimed,
    )


class _AviIndex:
    """Timestamps by position. FFmpeg only counts an AVI's frames, so it drifts at a hole."""

    def __init__(self, container: InputContainer, stream: VideoStream) -> None:
        entries = stream.index_entries if containers.format_of(container) == "avi" else ()
        pairs = ((entry.pos + AVI_CHUNK_HEADER, entry.timestamp) for entry in entries)
        table = np.fromiter(pairs, (np.int64, 2))
        self._positions, self._stamps = table[table[:, 0].argsort(kind="stable")].T.copy()

    def stamp_at(self, position: int | None, otherwise: int | None = None) -> int | None:
        if position is None or not len(self._positions):
            return otherwise
        row = self._positions.searchsorted(position, "right") - 1
        return int(self._stamps[row]) if self._positions[row] == position else otherwise


def having(packets: np.ndarray, trait: Trait) -> np.ndarray:
    """A mask of the packets with that trait."""
    return packets["traits"] & int(trait) != 0


def packets_from(
    path: Path, container: InputContainer, stream_index: int, table: np.ndarray, first: int
) -> Iterator[tuple[int, av.Packet]]:
    """The numbered packets from number `first` on. `container` is `path`, newly opened."""
    if first == 0:
        yield from _numbered(container, stream_index, table, expected=0)
        return
    earlier = table[: first + 1]
    by_byte = containers.format_of(container) in _SEEK_BY_BYTE
    targets = np.flatnonzero((by_byte | having(earlier, Trait.KEY)) & (earlier["position"] >= 0))
    back = 1
    while back <= len(targets):
        packets = _after_seek(path, container, stream_index, table, int(targets[-back]))
        arrival = next((each for each in packets if each[0] >= first), None)
        if arrival is not None and arrival[0] == first:
            yield from chain([arrival], packets)
            return
        back *= 2
    with containers.open_video(path) as reopened:
        packets = _numbered(reopened, stream_index, table, expected=0)
        yield from (each for each in packets if each[0] >= first)


def _after_seek(
    path: Path, container: InputContainer, stream_index: int, table: np.ndarray, target: int
) -> Iterator[tuple[int, av.Packet]]:
    """The packets from wherever a seek to packet `target` lands: none if the seek fails."""
    position, stamp = int(table["position"][target]), float(table["stamp"][target])
    stream = container.streams[stream_index]
    kind = containers.format_of(container)
    try:
        if kind == "dhav":  # it can only seek through what it has read, but can start anywhere
            with containers.open_video(path, skip_bytes=position) as rest:
                yield from _numbered(rest, containers.video_streams(rest)[0].index, table)
            return
        if kind in _SEEK_BY_BYTE:
            container.seek(position, unsupported_byte_offset=True)
        elif stream.time_base and not np.isnan(stamp):
            container.seek(round(stamp / stream.time_base), stream=stream)
        else:
            return
    except (av.FFmpegError, UnreadableMedia):
        return
    yield from _numbered(container, stream_index, table)


def _numbered(
    container: InputContainer, stream_index: int, table: np.ndarray, expected: int | None = None
) -> Iterator[tuple[int, av.Packet]]:
    checksums = table["checksum"]
    for packet in containers.read_packets(container):
        if packet.stream_index != stream_index:
            continue
        checksum = zlib.crc32(memoryview(packet))
        if expected is None or expected == len(table) or checksums[expected] != checksum:
            # A still scene repeats packets byte for byte, so the position must agree as well.
            alike = np.flatnonzero(checksums == checksum)
            alike = alike[table["position"][alike] == _position(packet)]
            if len(alike) != 1:
                continue
            expected = int(alike[0])
        yield expected, packet
        expected += 1


def _position(packet: av.Packet) -> int:
    return -1 if packet.pos is None else packet.pos
