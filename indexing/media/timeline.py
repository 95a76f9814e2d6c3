"""When each frame of a video is, what is missing from it, and what had to be assumed."""

from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path

import av
import numpy as np
from av.container import InputContainer

from indexing.media import containers, dahua, losses, timing, untimed
from indexing.media.bitstream import Trait
from indexing.media.capture_rate import capture_rate
from indexing.media.errors import UnreadableMedia
from indexing.media.limits import MAX_YEARS
from indexing.media.ordering import Order
from indexing.media.packets import JPEG_RUNS, Scan, having
from indexing.media.parts import Bytes

ASSUMED_FRAME_RATE = 25.0
UNCERTAIN_TIMES = "The file has no timestamps to say how much the damage took"
_ASSUMED = (
    "frames a second was assumed. If that is wrong, so are its times: correct the frame rate."
)
# Seconds. Less is the encoders' own lag, and more means that sound and picture share no clock.
_LEAST_DELAY, _MOST_DELAY = 0.25, 3600
_MAX_FRAME_RATE = 1000  # encoders that do not know the rate write their clock's instead


@dataclass(frozen=True)
class Timeline:
    packet_of_frame: np.ndarray
    times: np.ndarray
    duration: float
    interval: float  # the usual seconds from frame to frame
    picture_delay: float
    unshown_at_start: int  # frames that cannot be decoded
    missing: tuple[tuple[float, float], ...]
    assumed_frame_rate: float | None
    warnings: tuple[str, ...]


def read_timeline(
    path: Path,
    data: Bytes,
    container: InputContainer,
    stream: av.VideoStream,
    scan: Scan,
    order: Order,
    frame_rate: float | None,
) -> Timeline:
    kind = containers.format_of(container)
    packet_of_frame = order.packet_of_frame
    stamps = _stamps(kind, stream, scan, packet_of_frame)
    stated_interval = timing.usual_interval(stamps) or _header_interval(kind, stream)
    interval = stated_interval or 1 / ASSUMED_FRAME_RATE
    is_key = having(scan.packets, Trait.KEY)[packet_of_frame]
    times, restarts = timing.frame_times(stamps, interval, is_key)
    swallowed = untimed.swallowed_frames(path, kind, scan) if scan.is_untimed else {}
    cut_off = losses.seconds_cut_off(container, stream, scan, interval, sum(swallowed.values()))
    delay = float(stamps[0] - scan.first_moment)
    if kind == "dhav" or not _LEAST_DELAY <= delay <= _MOST_DELAY:
        delay = 0
    is_assumed = stated_interval is None and frame_rate is None
    assumed, warnings = None, []
    if is_assumed:
        assumed = ASSUMED_FRAME_RATE
        warnings.append(f"The file does not give its frame rate, so {assumed:g} {_ASSUMED}")
    elif frame_rate is None and (taken := capture_rate(data, scan.part, container, 1 / interval)):
        frame_rate = taken.per_second
        if taken.is_assumed:
            assumed = frame_rate
            warnings.append(f"The time-lapse does not give its rate, so {assumed:g} {_ASSUMED}")
    if frame_rate is not None:
        speed = interval * frame_rate
        times, cut_off, interval = times / speed, cut_off / speed, 1 / frame_rate
        delay /= speed
    times, estimated = _with_holes(times, packet_of_frame, swallowed, interval)
    if not times[-1] + interval + cut_off <= MAX_YEARS * timing.YEAR_SECONDS:
        raise UnreadableMedia(f"The video's timestamps span over the limit of {MAX_YEARS} years.")

    is_last_frame_cut = having(scan.packets, Trait.TROUBLED)[-1] and len(times) > 1
    if cut_off and is_last_frame_cut and packet_of_frame[-1] == len(scan.packets) - 1:
        packet_of_frame, times, cut_off = packet_of_frame[:-1], times[:-1], cut_off + interval
    duration = round(float(times[-1] + interval), 9)
    missing = estimated or losses.holes(kind, scan, packet_of_frame, times, interval)

    unshown = order.unshown_at_start
    if kind == "dhav":
        unshown += dahua.frames_passed_over(path, int(scan.packets["position"][0]))
    if unshown:
        warnings.append(
            f"The file's first {unshown} frames cannot be decoded, so frames and "
            "times count from the first that can."
        )
    if len(restarts):
        warnings.append(
            "The file's clock goes back or is reset, first at "
            f"{timing.clock(times[restarts[0] - 1])}. Times carry on from there, so they may "
            "differ from the recorder's."
        )
    if missing:
        warnings.append(
            f"The file is damaged: {sum(end - start for start, end in missing):.1f} s of footage "
            f"is missing between {timing.clock(missing[0][0])} and {timing.clock(missing[-1][1])}."
        )
    if estimated:
        warnings.append(uncertain_times(estimated[0][0]))
    elif scan.part.blanked and not missing:
        before = scan.packets["position"].searchsorted(scan.part.blanked[-1][0])
        warnings.append(uncertain_times(float(times.take(before, mode="clip"))))
    if cut_off:
        missing.append((duration, round(duration + cut_off, 9)))
        warnings.append(
            f"The file is damaged: it ends early, at {timing.clock(duration)}, after {len(times)} "
            f"frames. The last {cut_off:.1f} s of the recording is missing."
        )
    return Timeline(
        packet_of_frame=packet_of_frame,
        times=times,
        duration=duration,
        interval=interval,
        picture_delay=delay,
        unshown_at_start=unshown,
        missing=tuple(missing),
        assumed_frame_rate=assumed,
        warnings=tuple(warnings),
    )


def _with_holes(
    times: np.ndarray, packet_of_frame: np.ndarray, swallowed: dict[int, int], interval: float
) -> tuple[np.ndarray, list[tuple[float, float]]]:
    """The times with room made for the frames that holes took, and where that room is."""
    if not swallowed:
        return times, []
    gone_before = np.zeros(len(times) + 1)
    places = np.searchsorted(np.sort(packet_of_frame), list(swallowed), "right")
    np.add.at(gone_before, places, list(swallowed.values()))
    gone_before[0] = 0  # times count from the first frame that there is
    gaps = gone_before[:-1] * interval
    times = np.round(times + np.cumsum(gaps), 9)
    return times, [(float(times[n] - gaps[n]), float(times[n])) for n in np.flatnonzero(gaps)]


def uncertain_times(since: float) -> str:
    return f"{UNCERTAIN_TIMES}, so times after {timing.clock(since)} are uncertain."


def _stamps(
    kind: str, stream: av.VideoStream, scan: Scan, packet_of_frame: np.ndarray
) -> np.ndarray:
    """The file's timestamp for each frame, NaN where it has none."""
    if kind in containers.RAW_STREAMS and scan.is_untimed:
        return np.full(len(packet_of_frame), np.nan)
    in_file_order = scan.packets["stamp"][np.sort(packet_of_frame)]
    # Stamps that only ever rise, though the frames are reordered, say when to decode.
    if kind in containers.DECODING_TIME_ONLY or (np.diff(in_file_order) >= 0).all():
        return in_file_order
    return scan.packets["stamp"][packet_of_frame]


def _header_interval(kind: str, stream: av.VideoStream) -> float | None:
    if kind in JPEG_RUNS:
        return None
    rate = stream.codec_context.framerate
    if not rate and kind not in containers.RAW_STREAMS:
        rate = stream.average_rate or Fraction(0)
    return float(1 / rate) if rate and rate < _MAX_FRAME_RATE else None
