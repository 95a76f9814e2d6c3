"""Writes pictures as an H.264 MP4, which holds nothing else."""

from fractions import Fraction
from pathlib import Path
from typing import Self

import av
import cv2
import numpy as np
from av.container import OutputContainer
from av.video.reformatter import ColorRange, Colorspace

TICK = Fraction(1, 90_000)
_BT601 = 6  # FFmpeg's number for the matrix that Colorspace.ITU601 converts to


def new_mp4(path: Path) -> OutputContainer:
    return av.open(f"file:{path}", "w", "mp4", options={"movflags": "faststart"})


class Mp4Writer:
    """A context manager. Give it even sides if every player must show the result."""

    def __init__(
        self, target: Path, width: int, height: int, preset: str = "superfast", crf: int = 20
    ) -> None:
        self._output = new_mp4(target)
        options = {"preset": preset, "crf": str(crf), "g": "25"}
        self._stream = self._output.add_stream("libx264", options=options, time_base=TICK)
        self._stream.width, self._stream.height = width, height
        self._stream.pix_fmt = "yuv444p" if width % 2 or height % 2 else "yuv420p"
        self._stream.codec_context.colorspace = _BT601
        self._stream.codec_context.thread_type = "FRAME"  # it works while the next is being drawn
        self._seconds, self._tick = 0.0, 0
        self._lengths: dict[int, int] = {}  # in ticks, of the pictures that the encoder holds

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: type[BaseException] | None, *_details: object) -> None:
        with self._output:
            if kind is None:
                self._encode(None)

    def add(self, picture: np.ndarray | av.VideoFrame, seconds: float) -> None:
        """An array is RGB. The picture is scaled to the film's size, and shown for that long."""
        picture = self._converted(picture)
        start, self._seconds = self._tick, self._seconds + seconds
        self._tick = max(round(self._seconds / TICK), start + 1)
        self._lengths[start] = self._tick - start
        picture.pts, picture.time_base = start, TICK
        picture.pict_type = av.video.frame.PictureType.NONE
        self._encode(picture)

    def _converted(self, picture: np.ndarray | av.VideoFrame) -> av.VideoFrame:
        width, height, layout = self._stream.width, self._stream.height, self._stream.pix_fmt
        if isinstance(picture, np.ndarray):
            if picture.shape[:2] == (height, width) and layout == "yuv420p":
                planes = cv2.cvtColor(picture, cv2.COLOR_RGB2YUV_I420)  # far faster than FFmpeg
                return av.VideoFrame.from_numpy_buffer(np.asarray(planes, np.uint8), layout)
            picture = av.VideoFrame.from_ndarray(np.ascontiguousarray(picture), format="rgb24")
        return picture.reformat(
            width, height, layout, dst_colorspace=Colorspace.ITU601, dst_color_range=ColorRange.MPEG
        )

    def _encode(self, picture: av.VideoFrame | None) -> None:
        for packet in self._stream.encode(picture):
            packet.duration = self._lengths.pop(packet.pts or 0)
            self._output.mux(packet)
