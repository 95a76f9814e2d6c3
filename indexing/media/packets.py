"""The table of a video's packets, and finding any one of them again.

A packet is known by its number in the file's order. Seeks land early, late or in the middle of a
packet, so whatever is read after one is recognised by its position and checksum.
"""

import struct
import zlib
from array import array
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain
from pathlib import Path

import av
import numpy as np
from av.container import InputContainer
from av.video.stream import VideoStream

from indexing.media import containers, dahua, multipart
from indexing.media.bitstream import Inspector, Trait
from indexing.media.errors import UnreadableMedia
from indexing.media.limits import MAX_FRAMES
from indexing.media.parts import Part

PACKET = np.dtype([("position", "<i8"), ("stamp", "<f8"), ("checksum", "<u4"), ("traits", "u1")])
_ROW = struct.Struct("<qdIB")  # one PACKET
_SEEK_BY_BYTE = containers.RAW_STREAMS | {"mpegts", "mpeg", "flv", "hxvs"}
# In the others a packet is cut up among those of other streams, and so reaches further.
_PACKETS_IN_ONE_PIECE = containers.RAW_STREAMS | {"mov", "matroska", "avi", "flv", "dhav", "hxvs"}
_SPREAD = 4
_SMALL_GAP_BYTES = 1024
AVI_CHUNK_HEADER = 8
JPEG_RUNS = ("mjpeg", "jpeg_pipe")


@dataclass(frozen=True)
class Scan:
    """What one pass over the packets found. Times are the file's own, in seconds."""

    packets: np.ndarray  # of PACKET; a missing position is -1 and a missing stamp NaN
    unread_before: np.ndarray  # bytes since the previous packet that no stream accounts for
    last_moment: float  # when the last packet of any stream ends
    last_byte: int
    settings_changed: bool
    is_untimed: bool  # the file has no timestamps, so its frames can only be counted
    part: Part
    first_moment: float  # when the first sound or picture starts
    stretches: np.ndarray  # rows of the first byte and the end of what any stream's packets took
    packet_bytes: int  # of every stream
    packet_counts: Counter[int]  # by stream
    largest_packet: int
    may_resize: bool  # its settings were replaced, within the stream or by the container


def scan_packets(path: Path, part: Part, container: InputContainer, stream: VideoStream) -> Scan:
    kind = containers.format_of(container)
    inspector = Inspector(stream.codec_context.name, stream.codec_context.extradata or b"")
    by_decoding_time = kind in ("avi", "asf")  # they have no other
    tick = {each.index: float(each.time_base or 0) for each in container.streams}
    rows = bytearray()
    listed = _AviIndex(container, stream)
    unread_before = array("q")
    unread, last_byte, last_moment = 0, 0, 0.0
    taken = _TakenBytes(1 if kind in _PACKETS_IN_ONE_PIECE else _SPREAD)
    counts, starts = Counter[int](), dict[int, float]()
    largest, has_new_settings = (0, 0), False
    for packet in containers.read_packets(container):
        counts[packet.stream_index] += 1
        taken.add(packet)
        stamp = packet.dts if by_decoding_time else packet.pts
        stamp = listed.stamp_at(packet.pos, stamp)
        if stamp is not None:
            ends = (stamp + (packet.duration or 0)) * tick[packet.stream_index]
            last_moment = max(last_moment, ends)
            if packet.stream_index not in starts and not packet.is_discard:
                starts[packet.stream_index] = stamp * tick[packet.stream_index]
        start = last_byte if packet.pos is None else packet.pos
        unread += start - last_byte
        last_byte = start + packet.size
        if packet.stream_index != stream.index:
            continue
        if len(unread_before) == MAX_FRAMES:
            raise UnreadableMedia(f"The video is longer than the limit of {MAX_FRAMES:,} frames.")
        data = bytes(packet)
        largest = max(largest, (len(data), len(unread_before)))
        has_new_settings |= packet.is_keyframe and packet.has_sidedata("new_extradata")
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
    stamps = multipart.header_stamps(path, packets["position"]) if kind in JPEG_RUNS else None
    if stamps is not None:
        packets["stamp"], is_untimed = stamps, False
    timed = (*container.streams.audio, *containers.video_streams(container))
    return Scan(
        packets,
        np.asarray(unread_before),
        last_moment,
        last_byte,
        inspector.settings_changed,
        is_untimed,
        part,
        min((starts[each.index] for each in timed if each.index in starts), default=np.nan),
        np.asarray(taken.edges).reshape(-1, 2),
        taken.total,
        counts,
        largest[1],
        inspector.settings_changed or has_new_settings,
    )


class _TakenBytes:
    """The stretches of the file that packets came from. Those that nearly touch are one."""

    def __init__(self, spread: int) -> None:
        self._spread = spread
        self.edges = array("q", [0, 0])
        self.total = 0

    def add(self, packet: av.Packet) -> None:
        edges, position = self.edges, packet.pos
        self.total += packet.size
        if position is None:
            edges[-1] += packet.size * self._spread
        elif edges[-2] <= position <= edges[-1] + _SMALL_GAP_BYTES:
            edges[-1] = max(edges[-1], position + packet.size * self._spread)
        else:
            edges.extend((position, position + packet.size * self._spread))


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
    path: Path,
    part: Part,
    container: InputContainer,
    stream_index: int,
    table: np.ndarray,
    first: int,
) -> Iterator[tuple[int, av.Packet]]:
    """The numbered packets from number `first` on. `container` is that part, newly opened."""
    if first == 0:
        yield from _numbered(container, stream_index, table, expected=0)
        return
    earlier = table[: first + 1]
    by_byte = containers.format_of(container) in _SEEK_BY_BYTE
    targets = np.flatnonzero((by_byte | having(earlier, Trait.KEY)) & (earlier["position"] >= 0))
    back = 1
    while back <= len(targets):
        packets = _after_seek(path, part, container, stream_index, table, int(targets[-back]))
        arrival = next((each for each in packets if each[0] >= first), None)
        if arrival is not None and arrival[0] == first:
            yield from chain([arrival], packets)
            return
        back *= 2
    with containers.open_video(path, part) as reopened:
        packets = _numbered(reopened, stream_index, table, expected=0)
        yield from (each for each in packets if each[0] >= first)


def _after_seek(
    path: Path,
    part: Part,
    container: InputContainer,
    stream_index: int,
    table: np.ndarray,
    target: int,
) -> Iterator[tuple[int, av.Packet]]:
    """The packets from wherever a seek to packet `target` lands: none if the seek fails."""
    position, stamp = int(table["position"][target]), float(table["stamp"][target])
    stream = container.streams[stream_index]
    kind = containers.format_of(container)
    try:
        if kind == "dhav":  # it can only seek through what it has read, but can start anywhere
            with containers.open_video(path, part, skip_bytes=position) as rest:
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
