"""The emblems that the demo's figures carry."""

import math
from collections.abc import Callable
from functools import cache

from PIL import Image, ImageDraw

Point = tuple[float, float]

_SIDE = 400  # they are designed on a square of 100, and drawn four times that size
_INK, _CREAM = "#15202b", "#fbf3e0"


class Pen:
    """Draws filled shapes, scaling every coordinate by `unit` from `origin`."""

    def __init__(self, image: Image.Image, unit: float, origin: Point = (0, 0)) -> None:
        self._draw = ImageDraw.Draw(image)
        self._unit = unit
        self._origin = origin

    def shape(self, colour: str, *points: Point) -> None:
        self._draw.polygon([self._place(point) for point in points], colour)

    def disc(self, colour: str, centre: Point, radius: float) -> None:
        self._draw.circle(self._place(centre), radius * self._unit, colour)

    def stroke(self, colour: str, width: float, *points: Point) -> None:
        """A line with round ends and corners."""
        self._draw.line([self._place(point) for point in points], colour, round(width * self._unit))
        for point in points:
            self.disc(colour, point, width / 2)

    def _place(self, point: Point) -> Point:
        return self._origin[0] + point[0] * self._unit, self._origin[1] + point[1] * self._unit


def _mirrored(*points: Point) -> list[Point]:
    return [(100 - x, y) for x, y in points]


def _around(centre: Point, radius: float, degrees: float) -> Point:
    angle = math.radians(degrees)
    return centre[0] + radius * math.sin(angle), centre[1] - radius * math.cos(angle)


def _fox(pen: Pen) -> None:
    pen.disc(_CREAM, (50, 50), 50)
    pen.disc("#0f4c5c", (50, 50), 45)
    for colour, half in (
        ("#f26b1d", [(50, 32), (39, 32), (22, 14), (20, 44), (12, 57), (50, 88)]),
        (_INK, [(25, 23), (34, 34), (25, 41)]),
        (_CREAM, [(12, 57), (30, 54), (43, 66), (50, 88)]),
        (_INK, [(29, 47), (40, 50), (43, 58), (33, 55)]),
    ):
        pen.shape(colour, *half)
        pen.shape(colour, *_mirrored(*half))
    pen.disc(_INK, (50, 81), 6)


def _compass(pen: Pen) -> None:
    centre = (50, 50)
    pen.disc("#b3202c", centre, 40)
    pen.disc(_CREAM, centre, 32)
    for degrees in (*range(45, 360, 90), *range(0, 360, 90)):
        tip = _around(centre, 36 if degrees % 90 else 50, degrees)
        pen.shape(_INK, centre, tip, _around(centre, 14, degrees - 45))
        pen.shape("#e9b12c", centre, tip, _around(centre, 14, degrees + 45))


def _anchor(pen: Pen) -> None:
    pen.shape("#1d3f8f", (50, 0), (96, 24), (96, 76), (50, 100), (4, 76), (4, 24))
    pen.stroke(_CREAM, 8, (50, 28), (50, 82))
    pen.stroke(_CREAM, 7, (34, 41), (66, 41))
    pen.stroke(_CREAM, 7, *(_around((50, 54), 29, degrees) for degrees in range(100, 261, 16)))
    fluke = [(13, 66), (19, 48), (33, 61)]
    pen.shape(_CREAM, *fluke)
    pen.shape(_CREAM, *_mirrored(*fluke))
    pen.disc(_CREAM, (50, 22), 11)
    pen.disc("#1d3f8f", (50, 22), 5)


def _bolt(pen: Pen) -> None:
    pen.shape(_CREAM, (50, 0), (94, 12), (90, 64), (50, 100), (10, 64), (6, 12))
    pen.shape("#5b2a86", (50, 7), (87, 17), (83, 61), (50, 91), (17, 61), (13, 17))
    pen.shape("#ffd23f", (60, 13), (27, 54), (46, 54), (39, 85), (74, 40), (54, 40))
    pen.disc(_CREAM, (28, 28), 5)
    pen.disc(_CREAM, (68, 63), 4)


def _peaks(pen: Pen) -> None:
    pen.shape(_INK, (0, 8), (100, 8), (100, 92), (0, 92))
    pen.shape("#7fc8e8", (5, 13), (95, 13), (95, 87), (5, 87))
    pen.disc("#e8452c", (74, 33), 13)
    pen.shape("#1f6b45", (5, 87), (5, 72), (36, 24), (58, 62), (70, 50), (95, 80), (95, 87))
    pen.shape(_CREAM, (36, 24), (49, 47), (41, 44), (36, 53), (30, 44), (21, 47))
    pen.stroke(_CREAM, 4, (22, 80), (42, 72), (54, 80), (72, 72))


_DESIGNS: dict[str, Callable[[Pen], None]] = {
    "fox": _fox,
    "compass": _compass,
    "anchor": _anchor,
    "bolt": _bolt,
    "peaks": _peaks,
}
EMBLEMS = tuple(_DESIGNS)


@cache
def draw_emblem(name: str, side: int = 128) -> Image.Image:
    """One of EMBLEMS, as a square RGBA picture."""
    image = Image.new("RGBA", (_SIDE, _SIDE))
    _DESIGNS[name](Pen(image, _SIDE / 100))
    return image.resize((side, side), Image.Resampling.LANCZOS)
