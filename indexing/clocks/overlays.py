"""Finds the clock in a picture, and reads it again wherever it was found."""

from dataclasses import dataclass
from datetime import tzinfo
from itertools import product

import numpy as np

from indexing.clocks import ocr
from indexing.clocks.faces import Face, has_date, has_time, read_face
from indexing.clocks.ocr import Rectangle

USUAL_WIDTH = 960  # at which text is looked for
_MOST_ENLARGED = 1.5
_MOST_LINES = 12
_SHORTEST_LINE = 1.8  # heights
_ROOM = 2.0  # heights on either side, for an hour that gains a digit or a PM that was not found
_SURE = 0.8  # of every digit
_TINY, _SURE_IF_TINY = 14, 0.97  # in a line of fewer pixels, an 8 soon looks like a 0
# A stretch, and a margin above and below in heights. A misreading seldom survives them all.
_VIEWS = ((1.0, 0.0), (1.3, 0.12), (0.85, -0.06), (1.15, 0.25))


@dataclass(frozen=True)
class Overlay:
    """Where a clock is: one line, or one for the date and one for the time."""

    lines: tuple[Rectangle, ...]

    @property
    def box(self) -> list[int]:
        corners = np.array([(x, y, x + width, y + height) for x, y, width, height in self.lines])
        low, high = corners[:, :2].min(axis=0), corners[:, 2:].max(axis=0)
        return [*low.tolist(), *(high - low).tolist()]

    def is_near_edge(self, height: int, share: float) -> bool:
        """The top or the bottom, where recorders write."""
        _, y, _, tall = self.box
        return min(y + tall / 2, height - y - tall / 2) <= share * height

    def glance(self, pixels: np.ndarray, zone: tzinfo) -> Face | None:
        """For a video, whose other frames will show up a misreading."""
        return next(filter(None, (self._read(pixels, zone, *view) for view in _VIEWS[:2])), None)

    def read(self, pixels: np.ndarray, zone: tzinfo) -> Face | None:
        """Only if it reads the same in several views, and differently in none."""
        faces: list[Face] = []
        for view in _VIEWS:
            if len(faces) < 3 and (face := self._read(pixels, zone, *view)):
                faces.append(face)
        return faces[0] if len(faces) > 1 and all(face == faces[0] for face in faces) else None

    def _read(self, pixels: np.ndarray, zone: tzinfo, stretch: float, margin: float) -> Face | None:
        texts = [
            _read_line(pixels, _padded(line, pixels, 0, margin), stretch) for line in self.lines
        ]
        string = " | ".join(text.string for text in texts)
        if not (face := read_face(string, zone)):
            return None
        sureness = np.concatenate([np.append(text.confidences, [1, 1, 1]) for text in texts])
        digits = [at for span in face.spans for at in range(*span) if string[at].isdigit()]
        is_tiny = self.lines[0][3] < _TINY
        return face if sureness[digits].min() >= (_SURE_IF_TINY if is_tiny else _SURE) else None


def find_clock(
    pixels: np.ndarray, zone: tzinfo, edges: float | None, width: int = USUAL_WIDTH
) -> tuple[Overlay, Face] | None:
    """Look in that share of the top and of the bottom, or everywhere, at that width."""
    lines = _lines(pixels, edges, min(width / pixels.shape[1], _MOST_ENLARGED))
    dates, times = [], []
    for found in lines[:_MOST_LINES]:
        line = _padded(found, pixels, _ROOM, 0)
        text = _read_line(pixels, line)
        if has_date(text.string) and has_time(text.string):
            for choice in (_narrowed(line, text, zone), found):
                if face := Overlay((choice,)).read(pixels, zone):
                    return Overlay((choice,)), face
        elif has_date(text.string):
            dates.append(line)
        elif has_time(text.string):
            times.append(line)
    for pair in sorted(filter(_belong_together, product(dates, times)), key=_distance)[:2]:
        if face := Overlay(pair).read(pixels, zone):
            return Overlay(pair), face
    return None


def _read_line(pixels: np.ndarray, line: Rectangle, stretch: float = 1) -> ocr.Text:
    """Spaces may part a date from its time, but in some typefaces they would part a year."""
    text = ocr.read_line(pixels, line, stretch)
    return max(text, text.spaced(), key=lambda each: has_date(each.string) + has_time(each.string))


def _lines(pixels: np.ndarray, edges: float | None, scale: float) -> list[Rectangle]:
    """Those nearest to the top or the bottom come first."""
    height = len(pixels)
    band = max(round(height * edges), 1) if edges else height
    lines = [
        (x, top + y, wide, tall)
        for top in {0, height - band}
        for x, y, wide, tall in ocr.find_lines(pixels[top : top + band], scale)
        if wide > _SHORTEST_LINE * tall > 0
    ]
    return sorted(lines, key=lambda line: min(line[1], height - line[1] - line[3]))


def _padded(line: Rectangle, pixels: np.ndarray, across: float, down: float) -> Rectangle:
    x, y, width, height = line
    wider, taller = round(across * height), round(down * height)
    left, top = max(x - wider, 0), max(y - taller, 0)
    right = min(x + width + wider, pixels.shape[1])
    return left, top, right - left, min(y + height + taller, len(pixels)) - top


def _narrowed(line: Rectangle, text: ocr.Text, zone: tzinfo) -> Rectangle:
    """Without the camera's name, the temperature and whatever else shares the line."""
    x, y, width, height = line
    if not (face := read_face(text.string, zone)):
        return line
    first, last = text.places[[np.min(face.spans), np.max(face.spans) - 1]]
    left, right = (
        max(x, round(first - _ROOM * height)),
        min(x + width, round(last + _ROOM * height)),
    )
    return left, y, right - left, height


def _belong_together(pair: tuple[Rectangle, Rectangle]) -> bool:
    """On one row, or on rows close together, and of one size."""
    (_, y, _, height), (_, other_y, _, other_height) = pair
    return abs(y - other_y) < 3 * height and 0.6 < height / other_height < 1.7


def _distance(pair: tuple[Rectangle, Rectangle]) -> float:
    return float(np.hypot(pair[0][0] - pair[1][0], pair[0][1] - pair[1][1]))
