"""Slow motion and time-lapse: files that play at another rate than the camera took them."""

import re
from typing import NamedTuple

from av.container import InputContainer

from indexing.media import mp4
from indexing.media.parts import Bytes, Part

_ANDROID_TAG = "com.android.capture.fps"
_APPLE_MODE_TAG = "com.apple.photos.capturemode"
_APPLE_FASTEST = 2.0  # frames a second. It thins them as a time-lapse grows, and does not say how.
_SONY_RATE = re.compile(rb'captureFps="([\d.]+)p"')
_LOWEST, _HIGHEST = 1e-5, 100_000
_FASTEST_PLAYED = 31  # slow motion is saved at 24 to 30 frames a second
_SLOWEST_HIGH_SPEED = 90


class CaptureRate(NamedTuple):
    per_second: float
    is_assumed: bool


def capture_rate(
    data: Bytes, part: Part, container: InputContainer, played: float
) -> CaptureRate | None:
    """None if the timestamps, which give `played` frames a second, keep real time."""
    tags = {name.lower(): value for name, value in container.metadata.items()}
    if tags.get(_APPLE_MODE_TAG, "").lower() == "time-lapse":
        return CaptureRate(_APPLE_FASTEST, True)
    try:
        rate = float(tags.get(_ANDROID_TAG) or _sony_rate(data, part))
    except ValueError:
        return None
    # Ordinary recordings have the tag too, and in dim light they fall to half of its rate or less.
    is_meant = rate >= _SLOWEST_HIGH_SPEED or (played > 23 and not container.streams.audio)
    is_slowed = is_meant and rate > played * (1.9 if played <= _FASTEST_PLAYED else 3.5)
    is_time_lapse = rate < played / 1.4
    is_other = _LOWEST <= rate <= _HIGHEST and (is_slowed or is_time_lapse)
    return CaptureRate(rate, False) if is_other else None


def _sony_rate(data: Bytes, part: Part) -> bytes:
    for box in mp4.boxes(data, part.start, part.end or len(data)):
        if box.name == b"meta" and (found := _SONY_RATE.search(data, box.body, box.end)):
            return found[1]
    return b""
