"""Turning numbered packets into numbered pictures."""

import os
from collections.abc import Iterable, Iterator
from typing import Literal

import av
from av.video.codeccontext import VideoCodecContext

from indexing.media.limits import MAX_VIDEO_PIXELS

# "fast" uses threads. "careful" does not, so that each error belongs to one packet and damage is
# patched over in the same way every time. "rough" is for learning the order of the pictures only.
Manner = Literal["fast", "careful", "rough"]
_MAX_THREADS = 4  # each one holds pictures of its own
# FFmpeg's numbers for the colour matrices that it can convert from. It refuses the rest.
_CONVERTIBLE = {0, 1, 2, 4, 5, 6, 7, 9}
_BT709, _UNSPECIFIED = 1, 2


def decode_packets(
    stream: av.VideoStream, packets: Iterable[tuple[int, av.Packet]], manner: Manner
) -> Iterator[tuple[int, av.VideoFrame | None]]:
    """Pictures in the order of showing, each with its packet's number. None marks an error."""
    decoder = _configure(stream.codec_context, manner)
    number = -1
    for number, packet in packets:
        packet.pts, packet.dts = number, None  # decoders hand a packet's pts on to its picture
        yield from _decode(decoder, packet, number)
    yield from _decode(decoder, None, number)


def _configure(decoder: VideoCodecContext, manner: Manner) -> VideoCodecContext:
    decoder.options = {"max_pixels": str(MAX_VIDEO_PIXELS)}
    if manner == "rough":
        decoder.options |= {"skip_loop_filter": "all", "skip_idct": "all"}
    elif decoder.name == "hevc":  # otherwise it passes off a broken picture as whole
        decoder.options |= {"err_detect": "explode"}
    decoder.thread_type = "AUTO"
    decoder.thread_count = (
        1 if manner == "careful" else min(_MAX_THREADS, (os.cpu_count() or 1) + 1)
    )
    return decoder


def _decode(
    decoder: VideoCodecContext, packet: av.Packet | None, number: int
) -> Iterator[tuple[int, av.VideoFrame | None]]:
    try:
        pictures = decoder.decode(packet)
    except av.FFmpegError:
        yield number, None
        return
    for picture in pictures:
        if picture.colorspace not in _CONVERTIBLE:
            picture.colorspace = _UNSPECIFIED
        if picture.colorspace == _UNSPECIFIED and _is_high_definition(picture):
            picture.colorspace = _BT709  # as cameras mean it. FFmpeg would take it for BT.601.
        if picture.pts is not None:
            yield picture.pts, picture


def _is_high_definition(picture: av.VideoFrame) -> bool:
    shorter, longer = sorted((picture.width, picture.height))
    return shorter >= 720 or longer >= 1280
