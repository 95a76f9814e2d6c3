"""Filming a scene: figures over a backdrop, with the true box of every emblem."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import lru_cache
from pathlib import Path

import av
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from indexing.atomic_write import atomic_write
from indexing.demo.figures import Box, Walker, draw_walker


@dataclass(frozen=True)
class Scene:
    backdrop: Image.Image  # RGB, with even sides
    walkers: tuple[Walker, ...]
    seconds: float
    frame_rate: int = 10
    light: float = 1  # how brightly the figures are lit
    caption: tuple[str, datetime] | None = None  # the camera's name and clock, burnt in


@dataclass(frozen=True)
class TrueBox:
    """Where an emblem is. It is wholly inside the frame, though another figure may hide it."""

    emblem: str
    frame: int
    time: float
    box: Box
    wearer: Box  # the whole figure, which may reach outside the frame


def draw_frame(scene: Scene, frame: int) -> tuple[np.ndarray, list[TrueBox]]:
    """One frame's RGB pixels, and the emblems in it."""
    time = frame / scene.frame_rate
    picture = scene.backdrop.copy()
    present = [each for each in scene.walkers if each.seconds[0] <= time <= each.seconds[1]]
    truth = []
    for walker in sorted(present, key=lambda each: each.place(time)[1]):  # the farthest first
        box, wearer = draw_walker(picture, walker, time, scene.light)
        x, y, width, height = box
        if 0 <= x <= picture.width - width and 0 <= y <= picture.height - height:
            truth.append(TrueBox(walker.emblem, frame, time, box, wearer))
    if scene.caption is not None:
        camera, started = scene.caption
        _burn_in(picture, camera.upper(), f"{started + timedelta(seconds=time):%Y-%m-%d  %H:%M:%S}")
    return np.asarray(picture), truth


def draw_video(path: Path, scene: Scene) -> list[TrueBox]:
    """Write the scene as H.264 in MP4: the same bytes each time. Returns every frame's emblems."""
    truth = []
    with (
        atomic_write(path) as partial,
        av.open(f"file:{partial}", "w", "mp4", options={"movflags": "faststart"}) as output,
    ):
        settings = {"preset": "superfast", "crf": "21", "g": "40", "bf": "0", "threads": "1"}
        stream = output.add_stream("libx264", scene.frame_rate, settings)
        stream.width, stream.height = scene.backdrop.size
        for frame in range(round(scene.seconds * scene.frame_rate)):
            pixels, boxes = draw_frame(scene, frame)
            truth += boxes
            output.mux(stream.encode(av.VideoFrame.from_ndarray(pixels, format="rgb24")))
        output.mux(stream.encode())
    return truth


def _burn_in(picture: Image.Image, camera: str, clock: str) -> None:
    for text, x in ((camera, 16), (clock, picture.width - 192)):
        picture.paste(_label(text), (x, 12), _label(text))


@lru_cache(16)
def _label(text: str) -> Image.Image:
    label = Image.new("RGBA", (12 * len(text) + 16, 26))
    font = ImageFont.load_default(17)
    ImageDraw.Draw(label).text((2, 2), text, "#f2f2f2", font, stroke_width=1, stroke_fill="#101010")
    return label
