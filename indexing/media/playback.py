"""What a browser can be given of a video: the file, its packets in a new MP4, or a new encoding."""

from typing import Literal

import av
import numpy as np

from indexing.media import containers
from indexing.media.bitstream import Trait
from indexing.media.display import Display
from indexing.media.packets import Scan, having
from indexing.media.timeline import Timeline

Playback = Literal["original", "remux", "encode"]


def choose_playback(
    stream: av.VideoStream,
    scan: Scan,
    picture: av.VideoFrame,
    display: Display,
    timeline: Timeline,
    aspect: float | None,
) -> Playback:
    browsers_decode_it = (
        stream.codec_context.name == "h264"
        and picture.format.name in ("yuv420p", "yuvj420p")
        and not picture.interlaced_frame
        and not scan.may_resize
    )
    is_unscaled = aspect is None and display.size_before_turning == (picture.width, picture.height)
    if not (browsers_decode_it and is_unscaled) or display.is_mirrored:
        return "encode"
    container = stream.container
    stamps = scan.packets["stamp"][timeline.packet_of_frame]
    sounds = {each.codec_context and each.codec_context.name for each in container.streams.audio}
    if (
        containers.format_of(container) == "mov"
        and scan.part.is_whole_file
        and len(containers.video_streams(container)) == 1
        and sounds <= {"aac", "mp3float"}
        and np.allclose(stamps, timeline.times, rtol=0, atol=1e-4)
        and not timeline.missing
        and not having(scan.packets, Trait.TROUBLED).any()
    ):
        return "original"
    return "encode" if display.is_turned else "remux"
