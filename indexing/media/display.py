"""From a decoded picture to display pixels: progressive, in proportion and upright."""

from dataclasses import dataclass
from fractions import Fraction

import av
import numpy as np

from indexing.media.limits import MAX_VIDEO_PIXELS, check_size


@dataclass(frozen=True)
class Display:
    """How a video's pictures are shown. The steps are scale, transpose, then flip."""

    width: int  # display pixels
    height: int
    transpose: bool
    flip_across: bool
    flip_down: bool

    @classmethod
    def of(cls, first: av.VideoFrame, pixel_aspect: Fraction, aspect: float | None) -> "Display":
        """`aspect`, the upright picture's width over its height, overrides `pixel_aspect`."""
        transpose, flip_across, flip_down = _orientation(first)
        width, height, stretch = first.width, first.height, float(pixel_aspect)
        if transpose:
            width, height, stretch = height, width, 1 / stretch
        if aspect is not None:
            stretch = aspect * height / width
        width, height = round(width * max(stretch, 1)), round(height / min(stretch, 1))
        check_size(width, height, MAX_VIDEO_PIXELS)
        return cls(width, height, transpose, flip_across, flip_down)

    @property
    def size_before_turning(self) -> tuple[int, int]:
        return (self.height, self.width) if self.transpose else (self.width, self.height)

    @property
    def is_turned(self) -> bool:
        return self.transpose or self.flip_across or self.flip_down

    @property
    def is_mirrored(self) -> bool:
        return self.transpose ^ self.flip_across ^ self.flip_down

    def pixels(self, picture: av.VideoFrame) -> np.ndarray:
        """uint8 RGB of shape (height, width, 3)."""
        if picture.interlaced_frame:
            woven = picture.to_ndarray(format="rgb24", threads=1)
            picture = av.VideoFrame.from_ndarray(_remove_combing(woven), format="rgb24")
        width, height = self.size_before_turning
        pixels = picture.to_ndarray(
            width=width, height=height, format="rgb24", interpolation="BICUBIC", threads=1
        )
        if self.transpose:
            pixels = pixels.transpose(1, 0, 2)
        return np.ascontiguousarray(
            pixels[:: -1 if self.flip_down else 1, :: -1 if self.flip_across else 1]
        )


def _orientation(picture: av.VideoFrame) -> tuple[bool, bool, bool]:
    matrix = picture.side_data.get("DISPLAYMATRIX")
    if matrix is None:
        return False, False, False
    # A stored point (x, y) is shown at (a x + c y, b x + d y).
    a, b, _, c, d = np.frombuffer(bytes(matrix), np.int32)[:5].tolist()
    if abs(b) > abs(a):
        return True, c < 0, b < 0
    return False, a < 0, d < 0


def _remove_combing(woven: np.ndarray) -> np.ndarray:
    """Hold each line of the lower field between the lines above and below it.

    Unlike FFmpeg's filters this needs no other frame, so a seek gives the same pixels.
    """
    pixels = woven.copy()
    above, below = pixels[:-2:2], pixels[2::2]
    pixels[1:-1:2] = np.clip(pixels[1:-1:2], np.minimum(above, below), np.maximum(above, below))
    return pixels
