"""Reads what a video file says of its own time, in its tags and inside its streams."""

import os
import re
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from itertools import islice

import av
from av.container import InputContainer

from indexing.media import containers
from indexing.media.errors import UnreadableMedia
from indexing.media.parts import PartFile
from indexing.models import Video
from indexing.times.stamps import parse_stamp, time_in_xml

_END_BYTES = 2 << 20  # of each end of the file, where XMP lies
_FIRST_PACKETS = 200
_DATE_TAGS = ("date_recorded", "date", "creationdate", "modification_date")  # the last is MXF's
_XMP = re.compile(rb"<x:x[am]pmeta\b.*?</x:x[am]pmeta>", re.DOTALL)
# The microseconds since 1970 of drones and aircraft: MISB 0604 in H.264, and 0601 beside it.
_MISB = (
    re.compile(rb"MISPmicrosectime.(..)\xff(..)\xff(..)\xff(..)", re.DOTALL),
    re.compile(
        rb"\x06\x0e\x2b\x34\x02\x0b\x01\x01\x0e\x01\x03\x01\x01\0\0\0.{1,3}?\x02\x08(.{8})",
        re.DOTALL,
    ),
)
# FFmpeg reads neither the dates in DV and AVI, nor those that camcorders put into H.264.
_MEDIAINFO_FORMATS = ("dv", "avi")
_CAMCORDER_MARK = b"\x20\x0c\x9a\x66MDPM"


@dataclass(frozen=True)
class VideoMetadata:
    start: datetime | None = None  # of the recording, as the camera stated it
    created: datetime | None = None  # of the file, which may be the end or the time of an export
    length: float = 0  # seconds that it plays for
    tags: dict[str, str] = field(default_factory=dict)


def read_metadata(video: Video) -> VideoMetadata:
    try:
        container = containers.open_video(video.original, video.file_part, probe=False)
    except UnreadableMedia:  # an animation, or a chapter that is damaged
        return VideoMetadata()
    with container, PartFile(video.original, video.file_part) as file:
        holders = (*container.streams, container)
        tags = {name.lower(): text for each in holders for name, text in each.metadata.items()}
        created = parse_stamp(tags.get("creation_time"))
        head = file.read(_END_BYTES)
        file.seek(max(file.seek(0, os.SEEK_END) - _END_BYTES, len(head)))
        xmp = _in_xmp(head + file.read())
        start = (
            parse_stamp(tags.get("com.apple.quicktime.creationdate"))
            or _in_misb(head)
            or _by_mediainfo(file, head, containers.format_of(container))
            # XMP often repeats the creation time without its zone.
            or (None if created and xmp == created.replace(tzinfo=None) else xmp)
        )
        if not (start or created):
            dates = (parse_stamp(tags.get(name)) for name in _DATE_TAGS)
            start = next(filter(None, dates), None) or _in_subtitles(container)
        return VideoMetadata(start, created, (container.duration or 0) / av.time_base, tags)


def _in_xmp(data: bytes) -> datetime | None:
    packet = _XMP.search(data)
    return time_in_xml(packet[0].decode(errors="replace")) if packet else None


def _in_misb(head: bytes) -> datetime | None:
    for pattern in _MISB:
        if match := pattern.search(head):
            with suppress(ValueError, OverflowError):
                seconds = int.from_bytes(b"".join(match.groups())) / 1e6
                return parse_stamp(datetime.fromtimestamp(seconds, UTC))
    return None


def _by_mediainfo(file: PartFile, head: bytes, format: str) -> datetime | None:
    if format not in _MEDIAINFO_FORMATS and _CAMCORDER_MARK not in head:
        return None
    from pymediainfo import MediaInfo

    with suppress(OSError, RuntimeError, ValueError, SyntaxError):
        # Given no name, it can open no other file.
        for track in MediaInfo.parse(file, parse_speed=0, encoding_errors="replace").general_tracks:
            return parse_stamp(track.recorded_date) or parse_stamp(track.mastered_date)
    return None


def _in_subtitles(container: InputContainer) -> datetime | None:
    """Dash cameras and recorders' exports write their clock as a subtitle."""
    if container.streams.subtitles:
        for packet in islice(containers.read_packets(container), _FIRST_PACKETS):
            if packet.stream.type == "subtitle" and (shown := parse_stamp(bytes(packet))):
                return shown - timedelta(seconds=float((packet.pts or 0) * (packet.time_base or 0)))
    return None
