"""Opening video files safely, and what each kind of container can be trusted with."""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO, cast

import av
from av.container import Container, Flags, InputContainer
from av.stream import Disposition
from av.video.stream import VideoStream

from indexing.media import dahua, multipart
from indexing.media.errors import UnreadableMedia
from indexing.media.limits import MAX_VIDEO_PIXELS
from indexing.media.parts import FIRST, Part, PartFile

# No container at all, so no timestamps either.
RAW_STREAMS = {"h264", "hevc", "mpegvideo", "m4v", "mjpeg", "jpeg_pipe"}
# Packets one after another, with no header that counts them.
BROADCAST_STREAMS = {"mpegts", "mpeg", "dhav"}
# These stamp packets in the order of decoding, not of showing.
DECODING_TIME_ONLY = {"avi", "asf", "dhav", "hxvs"}
# Playlists and scripts are left out: they make FFmpeg read other files and addresses.
_ALLOWED = (
    RAW_STREAMS
    | BROADCAST_STREAMS
    | DECODING_TIME_ONLY
    | {"mov", "matroska", "flv", "mxf", "ogg", "dv", "ivf", "rm", "nut", "gif", "yuv4mpegpipe"}
)
_MAX_FAILED_READS = 1000


def open_video(
    path: Path, part: Part = FIRST, skip_bytes: int = 0, probe: bool = True
) -> InputContainer:
    """Open a file that holds video, or a part of one. The caller closes it.

    To `probe` is to decode a frame or more, which a well-formed MP4's packets can be read without.
    """
    try:
        if part.is_whole_file:
            with path.open("rb", buffering=0) as file:
                container = _open_by_content(file, skip_bytes, probe)
        else:  # it is closed when the container lets go of it
            container = _open_by_content(cast(BinaryIO, PartFile(path, part)), skip_bytes, probe)
    except (av.FFmpegError, OSError) as error:
        raise UnreadableMedia(_why_unopened(path, part)) from error
    # A guessed timestamp would pass for a real one. (PyAV's stubs mistype the flag.)
    container.flags &= ~Flags.gen_pts.value  # type: ignore[operator]
    if not video_streams(container):
        container.close()
        raise UnreadableMedia("The file holds no video.")
    return container


def _open_by_content(file: BinaryIO, skip_bytes: int, probe: bool) -> InputContainer:
    dahua_start = dahua.first_frame_position(file)
    if dahua_start is None:
        file.seek(0)
        if file.read(4) in (b"HXVS", b"HXVT"):  # FFmpeg may take it for the stream inside
            return _open(file, skip_bytes, "hxvs")
        try:
            return _open(file, skip_bytes, probe=probe)
        except av.FFmpegError:
            file.seek(0)
            first_jpeg = multipart.first_frame_position(file.read(multipart.SEARCHED_BYTES))
            if first_jpeg is None:
                raise
        return _open(file, first_jpeg, "mjpeg")
    # Unless they are in a container, FFmpeg refuses these frames or takes them for a raw stream.
    with suppress(av.FFmpegError):
        container = _open(file, skip_bytes)
        if format_of(container) not in RAW_STREAMS:
            return container
        container.close()
    return _open(file, max(skip_bytes, dahua_start), "dhav")


def _open(
    file: BinaryIO, skip_bytes: int, kind: str | None = None, probe: bool = True
) -> InputContainer:
    """Given a descriptor and no name, FFmpeg goes by content and can open nothing else."""
    file.seek(0)
    is_part = isinstance(file, PartFile)
    return av.open(
        file if is_part else "fd:",
        "r",
        kind,
        metadata_errors="replace",
        # Opening decodes a frame or more, only to learn their size.
        options={
            "max_pixels": str(MAX_VIDEO_PIXELS),
            "skip_loop_filter": "all",
            "skip_frame": "default" if probe else "all",
        },
        container_options={
            **({} if is_part else {"fd": str(file.fileno())}),
            "format_whitelist": ",".join(sorted(_ALLOWED)),
            "protocol_whitelist": "fd",
            "skip_initial_bytes": str(skip_bytes),
        },
    )


def format_of(container: Container) -> str:
    return container.format.name.split(",")[0]


def video_streams(container: Container) -> list[VideoStream]:
    """The moving pictures in the file, largest first. Cover art is not among them."""
    streams = [
        stream
        for stream in container.streams.video
        if not stream.disposition & Disposition.attached_pic
    ]
    return sorted(
        streams, key=lambda stream: -stream.width * stream.height if stream.codec_context else 1
    )


def read_packets(container: InputContainer) -> Iterator[av.Packet]:
    """Every stream's packets from the present position on, carrying on past damage."""
    failures = 0
    while failures < _MAX_FAILED_READS:
        try:
            for packet in container.demux():
                if packet.size:
                    failures = 0
                    yield packet
            return
        except IndexError:  # PyAV, at the end of a file in which a new stream appeared
            return
        except av.FFmpegError:
            failures += 1


def _why_unopened(path: Path, part: Part) -> str:
    try:
        with path.open("rb") as file:
            file.seek(part.start)
            head = file.read(12)
    except OSError as error:
        return f"The file cannot be opened: {error.strerror}."
    if not head:
        return "The file is empty."
    if head[4:8] == b"ftyp":
        return (
            "The MP4 or MOV file's table of contents is missing or damaged, as happens when a "
            "recording or a copy is interrupted."
        )
    if head.startswith(b"PK\3\4"):
        return "The file is a zip that was not unpacked. Add it again."
    return "The file is not a video or picture in a known format, or its start is damaged."
