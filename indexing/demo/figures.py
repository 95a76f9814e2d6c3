"""A figure who walks across a scene with an emblem on a shoulder bag."""

import math
from dataclasses import dataclass
from functools import cache

from PIL import Image, ImageColor, ImageDraw, ImageFilter

from indexing.demo.emblems import Pen, Point, draw_emblem

Box = tuple[float, float, float, float]  # x, y, width, height

# A figure is 100 units tall, with its feet at the origin, and faces right.
_LEFT, _TOP, _WIDTH, _HEIGHT = -36, -103, 72, 108
_OVERSAMPLING = 2
_STRIDE = 78  # units walked in two steps
_EMBLEM_SIDE = 19


@dataclass(frozen=True)
class Walker:
    """Walks in a straight line. A place is the feet's x and y and the height, in pixels."""

    emblem: str
    seconds: tuple[float, float]  # when it is at `start`, and when at `end`
    start: tuple[float, float, float]
    end: tuple[float, float, float]
    coat: str = "#37474f"
    bag: str = "#d9c7a0"
    skin: str = "#c68e6a"
    hooded: bool = False

    def place(self, time: float) -> tuple[float, float, float]:
        share = (time - self.seconds[0]) / (self.seconds[1] - self.seconds[0])
        x, y, height = (a + share * (b - a) for a, b in zip(self.start, self.end, strict=True))
        return x, y, height


def draw_walker(
    picture: Image.Image, walker: Walker, time: float, light: float = 1
) -> tuple[Box, Box]:
    """Draw the figure on an RGB picture, and return its emblem's box and its own."""
    x, y, height = walker.place(time)
    unit = height / 100
    facing = 1 if walker.end[0] >= walker.start[0] else -1
    walked = math.dist((x, y), walker.start[:2]) / ((walker.start[2] + height) / 200)
    phase = 2 * math.pi * walked / _STRIDE

    shadow = _shadow().resize((round(64 * unit), round(14 * unit)))
    picture.paste("black", (round(x - 32 * unit), round(y - 8 * unit)), shadow)

    size = (round(_WIDTH * unit), round(_HEIGHT * unit))
    fine = unit * _OVERSAMPLING
    sprite = Image.new("RGBA", (size[0] * _OVERSAMPLING, size[1] * _OVERSAMPLING))
    origin = (-_LEFT * fine, -_TOP * fine)
    pen = Pen(sprite, fine, origin)
    _draw_body(pen, walker, phase)

    # The bag swings with each step, and turns slowly towards the camera and away.
    swing = 5 * math.sin(phase - 1) + 4 * math.sin(time * 0.9)
    turn = 0.93 + 0.07 * math.cos(time * 1.3)
    centre = (-3 + math.sin(phase - 1), -49 + _bob(phase))
    _draw_bag(pen, walker.bag, centre, swing, turn)
    _draw_arm(pen, walker.skin, _shade(walker.coat, 1.2), _bob(phase), 0.1 * math.sin(phase), 2.2)
    if facing < 0:
        sprite = sprite.transpose(Image.Transpose.FLIP_LEFT_RIGHT)

    side = round(_EMBLEM_SIDE * fine)
    emblem = draw_emblem(walker.emblem).resize((round(side * turn), side))
    emblem = emblem.rotate(-swing * facing, Image.Resampling.BILINEAR, expand=True)
    emblem = emblem.crop(emblem.getbbox())
    left = round(sprite.width / 2 + facing * centre[0] * fine - emblem.width / 2)
    top = round(origin[1] + (centre[1] + 1) * fine - emblem.height / 2)
    sprite.alpha_composite(emblem, (left, top))

    sprite = sprite.reduce(_OVERSAMPLING)
    corner = (round(x + _LEFT * unit), round(y + _TOP * unit))
    picture.paste(sprite.convert("RGB").point(lambda level: level * light), corner, sprite)
    emblem_box = (
        corner[0] + left / _OVERSAMPLING,
        corner[1] + top / _OVERSAMPLING,
        emblem.width / _OVERSAMPLING,
        emblem.height / _OVERSAMPLING,
    )
    left, top, right, bottom = sprite.getbbox() or (0, 0, *size)
    return emblem_box, (corner[0] + left, corner[1] + top, right - left, bottom - top)


def _bob(phase: float) -> float:
    return 1.6 * math.sin(phase) ** 2


def _step(start: Point, length: float, angle: float) -> Point:
    """The far end of a limb that hangs at `angle` radians forward of straight down."""
    return start[0] + length * math.sin(angle), start[1] + length * math.cos(angle)


def _draw_body(pen: Pen, walker: Walker, phase: float) -> None:
    drop = _bob(phase)
    _draw_arm(pen, walker.skin, _shade(walker.coat, 0.65), drop, -0.6 * math.sin(phase), 0.4)
    for colour, leg_phase in (("#1b222d", phase), ("#2b3545", phase + math.pi)):
        hip, thigh = (0, drop - 49), 0.06 + 0.38 * math.sin(leg_phase)
        shin = thigh - 0.1 - 0.75 * max(0, math.cos(leg_phase + 0.6)) ** 2
        knee = _step(hip, 23.5, thigh)
        ankle = _step(knee, 22.5, shin)
        pen.stroke(colour, 9.5, hip, knee)
        pen.stroke(colour, 7.2, knee, ankle)
        heel = _step(ankle, 2, shin)
        pen.stroke("#d8d5cf", 4, heel, _step(heel, 6.5, math.pi / 2 + 0.7 * shin))

    def lowered(*points: Point) -> list[Point]:
        return [(x, y + drop) for x, y in points]

    pen.stroke(walker.skin, 5, *lowered((1.5, -88), (1, -82)))
    pen.stroke(walker.coat, 16.5, *lowered((0.5, -75.5), (0, -52)))
    pen.shape(walker.coat, *lowered((-8.2, -60), (8.2, -60), (9.5, -43), (-10, -43)))
    pen.stroke(_shade(walker.coat, 0.8), 3, *lowered((-6.3, -76), (-8, -45)))
    if walker.hooded:
        pen.stroke(_shade(walker.coat, 1.1), 14.5, *lowered((1.5, -92), (0, -88.5)))
        pen.stroke(_shade(walker.coat, 0.45), 7, *lowered((5.5, -93), (5, -87.5)))
        pen.stroke(walker.skin, 4.6, *lowered((6.5, -92), (6.2, -87.5)))
    else:
        pen.stroke(walker.skin, 10.5, *lowered((2.5, -93), (3.2, -89.5)))
        pen.stroke("#2a1d17", 6, *lowered((5.5, -96.8), (1.5, -97.2), (-1.2, -95), (-1.2, -91)))


def _draw_arm(pen: Pen, skin: str, sleeve: str, drop: float, angle: float, bend: float) -> None:
    shoulder = (0, drop - 77)
    elbow = _step(shoulder, 13, angle)
    pen.stroke(sleeve, 6, shoulder, elbow, _step(elbow, 10, angle + bend))
    pen.disc(skin, _step(elbow, 13, angle + bend), 2.5)


def _draw_bag(pen: Pen, colour: str, centre: Point, swing: float, turn: float) -> None:
    sine, cosine = math.sin(math.radians(swing)), math.cos(math.radians(swing))

    def hung(*points: Point) -> list[Point]:
        return [
            (centre[0] + x * turn * cosine - y * sine, centre[1] + x * turn * sine + y * cosine)
            for x, y in points
        ]

    back, front = hung((-9, -11), (8, -11))
    pen.stroke(_shade(colour, 0.7), 1.5, back, (-0.5, centre[1] - 33), front)
    outline = hung((-11, -11), (11, -11), (12, 11.5), (-12, 11.5))
    pen.stroke(_shade(colour, 0.8), 3, *outline, outline[0])
    pen.shape(colour, *outline)
    pen.stroke(_shade(colour, 0.65), 1.2, *hung((-11.5, -11), (11.5, -11)))


def _shade(colour: str, factor: float) -> str:
    return "#" + "".join(f"{min(255, round(c * factor)):02x}" for c in ImageColor.getrgb(colour))


@cache
def _shadow() -> Image.Image:
    mask = Image.new("L", (128, 28))
    ImageDraw.Draw(mask).ellipse((16, 8, 112, 20), 140)
    return mask.filter(ImageFilter.GaussianBlur(4))
