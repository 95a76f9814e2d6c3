"""Frames as the tracker sees them: reduced, compared with the background, and few in quiet time."""

import math
from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import cv2
import numpy as np

from indexing.media.frames import Decoded, decode_frames
from indexing.media.survey import Survey
from indexing.media.timing import sampled_frames
from indexing.tracking.background import Background
from indexing.tracking.figures import find_blobs

_DETAIL_PIXELS = 1_000_000
_SMALL_PIXELS = 240_000
_QUIET_INTERVAL = 0.45  # seconds between the frames that are looked at while nothing moves


@dataclass
class Frame:
    """Boxes are in display pixels everywhere, and are divided by a scale to index a picture."""

    number: int
    time: float
    size: tuple[int, int]  # display width and height
    detail: np.ndarray  # RGB, for the detector and for appearance
    detail_scale: float
    small: np.ndarray  # RGB, for motion
    scale: int
    foreground: np.ndarray | None  # of `small`, 0 to 255. None if there is no background to go by.

    @classmethod
    def of(
        cls, number: int, time: float, pixels: np.ndarray, background: Background | None = None
    ) -> "Frame":
        height, width = pixels.shape[:2]
        scale = math.ceil(math.sqrt(width * height / _SMALL_PIXELS))
        detail_scale = math.ceil(math.sqrt(width * height / _DETAIL_PIXELS))
        detail, small = _reduced(pixels, detail_scale), _reduced(pixels, scale)
        foreground = background.foreground(small) if background else None
        return cls(number, time, (width, height), detail, detail_scale, small, scale, foreground)

    @cached_property
    def blobs(self) -> np.ndarray:
        """The boxes of whatever differs from the background."""
        if self.foreground is None:
            return np.empty((0, 4))
        return find_blobs(self.foreground)[:, :4] * float(self.scale)

    @cached_property
    def grey(self) -> np.ndarray:
        return cv2.cvtColor(self.small, cv2.COLOR_RGB2GRAY)

    def window(self, box: np.ndarray) -> tuple[slice, slice]:
        """The part of a small picture that a box covers: at least one pixel."""
        limits = self.small.shape[1::-1]
        left, top = (min(max(int(box[axis] / self.scale), 0), limits[axis] - 1) for axis in (0, 1))
        right, bottom = (math.ceil((box[axis] + box[axis + 2]) / self.scale) for axis in (0, 1))
        return slice(top, max(bottom, top + 1)), slice(left, max(right, left + 1))

    def moving(self, boxes: np.ndarray) -> np.ndarray:
        """The share of each box that is foreground."""
        if self.foreground is None:
            return np.zeros(len(boxes))
        return np.array([cv2.mean(self.foreground[self.window(box)])[0] / 255 for box in boxes])


def _reduced(pixels: np.ndarray, scale: int) -> np.ndarray:
    if scale == 1:
        return pixels
    height, width = (max(side // scale, 1) for side in pixels.shape[:2])
    whole = pixels[: height * scale, : width * scale]
    return cv2.resize(whole, (width, height), interpolation=cv2.INTER_AREA)


def read_frames(
    path: Path,
    survey: Survey,
    frames: range,
    per_second: float | None,
    background: Background | None = None,
    is_quiet: Callable[[Frame], bool] = lambda _frame: False,
) -> Iterator[Frame]:
    """Frames between two quiet ones are left out. So is damage, which is then like an occlusion."""

    def prepared(decoded: Decoded) -> Frame:
        assert decoded.picture is not None
        time = float(survey.times[decoded.frame])
        return Frame.of(decoded.frame, time, survey.display.pixels(decoded.picture), background)

    wanted = sampled_frames(survey.times, per_second)
    passed: list[Decoded] = []
    due = 0.0
    with closing(decode_frames(path, survey, frames, wanted)) as run:
        for decoded in run:
            if not wanted[decoded.frame] or decoded.picture is None:
                continue
            if survey.times[decoded.frame] < due:
                passed.append(decoded)
                continue
            frame = prepared(decoded)
            if is_quiet(frame):
                due = frame.time + _QUIET_INTERVAL
            else:
                yield from map(prepared, passed)
            passed.clear()
            yield frame
        yield from map(prepared, passed[-1:])
