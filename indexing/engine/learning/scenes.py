"""Grey scenes to learn from: packaged photographs under drawn shapes, symbols and words."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

import cv2
import matplotlib
import numpy as np
import skimage.data
from matplotlib.ft2font import FT2Font
from PIL import Image, ImageDraw, ImageFont

SIDE = 384
PHOTOGRAPHS = (
    "astronaut.png", "brick.png", "camera.png", "chelsea.png", "coffee.png", "coins.png",
    "grass.png", "gravel.png", "motorcycle_left.png", "page.png", "rocket.jpg",
    "astronaut.png", "camera.png", "motorcycle_right.png", "coffee.png", "motorcycle_left.png",
)  # fmt: skip
FONTS = Path(matplotlib.get_data_path()) / "fonts" / "ttf"
LETTERS = list("ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyzaeinorst0123456789")


@dataclass(frozen=True)
class TrainingImage:
    """One subject as it looked on two occasions."""

    first: np.ndarray  # float32 (SIDE, SIDE), 0 to 255
    second: np.ndarray
    shared: np.ndarray  # bool: where both show the same thing


@cache
def _photograph(name: str) -> np.ndarray:
    return np.asarray(Image.open(Path(skimage.data.data_dir) / name).convert("L"), np.float32)


@cache
def _typefaces() -> list[Path]:
    faces = [*FONTS.glob("DejaVu*.ttf"), *FONTS.glob("STIXGeneral*.ttf")]
    return sorted(face for face in faces if "Display" not in face.name)


@cache
def _symbols() -> list[str]:
    known = FT2Font(str(FONTS / "DejaVuSans-Bold.ttf")).get_charmap()
    return [chr(code) for code in sorted(known) if 0x2600 <= code < 0x27C0 or code >= 0x1F300]


def _photo_crop(rng: np.random.Generator) -> np.ndarray:
    photo = _photograph(PHOTOGRAPHS[rng.integers(len(PHOTOGRAPHS))])
    centre = rng.uniform(0.2, 0.8, 2) * photo.shape[::-1]
    angle = 90 * rng.integers(4) + rng.normal(0, 12)
    warp = cv2.getRotationMatrix2D(centre.tolist(), angle, 2 ** rng.uniform(-0.7, 1.6))
    warp[:, 2] = warp[:, 2] + SIDE / 2 - centre
    crop = cv2.warpAffine(photo, warp, (SIDE, SIDE), borderMode=cv2.BORDER_REFLECT)
    return crop[:, ::-1] if rng.random() < 0.5 else crop


def smooth_noise(rng: np.random.Generator, knots: int, side: int) -> np.ndarray:
    noise = rng.standard_normal((knots, knots), np.float32)
    return cv2.resize(noise, (side, side), interpolation=cv2.INTER_CUBIC)


def _lettering(rng: np.random.Generator, side: int, symbol: bool) -> np.ndarray:
    if symbol:
        face, text, size = FONTS / "DejaVuSans-Bold.ttf", str(rng.choice(_symbols())), 0.9 * side
    else:
        face = _typefaces()[rng.integers(len(_typefaces()))]
        text = "".join(rng.choice(LETTERS, rng.integers(1, 8)))
        size = side / (0.5 + 0.55 * len(text))
    sheet = Image.new("L", (side, side))
    font = ImageFont.truetype(face, size)
    ImageDraw.Draw(sheet).text((side / 2, side / 2), text, 255, font, anchor="mm")
    return np.asarray(sheet.rotate(rng.normal(0, 15), Image.Resampling.BILINEAR))


def _stencil(rng: np.random.Generator, side: int) -> np.ndarray:
    """A random figure's coverage, 0 to 255."""
    kind = rng.choice(["symbol", "word", "blob", "polygon", "ellipse", "bars", "strokes"],
                      p=[0.26, 0.2, 0.15, 0.1, 0.09, 0.1, 0.1])  # fmt: skip
    if kind in ("symbol", "word"):
        return _lettering(rng, side, kind == "symbol")
    sheet = np.zeros((side, side), np.uint8)
    thickness = -1 if rng.random() < 0.65 else int(rng.integers(2, 9))
    if kind == "blob":
        noise = smooth_noise(rng, int(rng.integers(3, 12)), side)
        if rng.random() < 0.5:
            noise = (noise + noise[:, ::-1]) / 1.4
        bowl = np.linspace(-1, 1, side, dtype=np.float32) ** 2
        sheet[noise + 0.9 > 3 * (bowl + bowl[:, None])] = 255
    elif kind == "polygon":
        corners = rng.integers(4, side - 4, (rng.integers(3, 8), 2), np.int32)
        cv2.drawContours(sheet, [corners], 0, 255, thickness)
    elif kind == "ellipse":
        axes = (side * rng.uniform(0.15, 0.45, 2)).astype(int).tolist()
        cv2.ellipse(
            sheet, (side // 2, side // 2), axes, rng.uniform(0, 180), 0, 360, 255, thickness
        )
    elif kind == "strokes":
        for _ in range(rng.integers(2, 9)):
            knots = rng.uniform(0.1, 0.9, (1, rng.integers(3, 7), 2)) * side
            curve = cv2.resize(knots, (64, 1), interpolation=cv2.INTER_CUBIC).astype(np.int32)
            cv2.polylines(sheet, list(curve), False, 255, int(rng.integers(1, 6)), cv2.LINE_AA)
    else:
        for left in rng.integers(side, size=rng.integers(1, 5)).tolist():
            lean = int(rng.normal(0, 0.08 * side))
            cv2.line(sheet, (left, 0), (left + lean, side), 255, int(rng.integers(2, 24)))
        sheet = sheet.T if rng.random() < 0.5 else sheet
    return sheet


def _relief(rng: np.random.Generator, cover: np.ndarray) -> np.ndarray:
    """The light and shade on a raised figure's edges, in grey levels."""
    down, across = np.gradient(cv2.GaussianBlur(cover, (0, 0), 2))
    return np.float32(rng.normal(0, 250)) * down + np.float32(rng.normal(0, 250)) * across


def draw_scene(rng: np.random.Generator) -> TrainingImage:
    """A scene whose second look may differ in colour, light, surroundings, depth or obstacles."""
    backdrop = _photo_crop(rng)
    if rng.random() < 0.3:
        return TrainingImage(backdrop, backdrop, np.ones((SIDE, SIDE), bool))
    if rng.random() < 0.5:
        backdrop = rng.uniform(10, 225) + backdrop * np.float32(rng.uniform(0, 0.15))
    moved, repainted = rng.random() < 0.3, rng.random() < 0.2
    raised, parallax = rng.random() < 0.15, rng.uniform(1, 4) * (rng.random() < 0.35)
    looks = [backdrop.copy(), backdrop.copy()]
    if moved:
        looks[1] = backdrop.mean() * 0.5 + 0.5 * _photo_crop(rng)
    shared = np.full((SIDE, SIDE), not moved)
    texture = _photo_crop(rng) - 128
    for side in np.sort((40 * 6 ** rng.random(rng.integers(12, 45))).astype(int))[::-1].tolist():
        x, y = rng.integers(SIDE - side, size=2)
        area = np.s_[y : y + side, x : x + side]
        cover = _stencil(rng, side) / np.float32(255)
        bolder = cv2.dilate(cover, np.ones((3, 3))) if repainted and rng.random() < 0.5 else cover
        bolder = np.roll(bolder, rng.normal(0, parallax, 2).round().astype(int), (0, 1))
        grain = texture[:side, :side] * np.float32(rng.random() ** 4)
        tone = rng.uniform(0, 255)
        tones = tone, np.clip(tone + rng.normal(0, 70 if repainted else 8), 0, 255)
        obstacle = rng.random() < 0.04
        strokes = list(zip(looks, tones, (cover, bolder), strict=True))
        for look, shade, stroke in strokes[int(obstacle) :]:
            look[area] += stroke * (np.float32(shade) + grain - look[area])
            look[area] += _relief(rng, stroke) if raised else 0
        shared[area][cover > 0.5] = not obstacle
    return TrainingImage(looks[0], looks[1], cv2.blur(shared.astype(np.float32), (21, 21)) > 0.5)
