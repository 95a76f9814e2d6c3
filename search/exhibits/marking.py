"""Lines drawn on copies of frames."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from PIL import Image, ImageDraw

from indexing.boxes import pixels_under
from search.filters.ranges import Span, contains

_BLACK, _YELLOW = (0, 0, 0), (255, 255, 0)


def marked(pixels: np.ndarray, box: Sequence[float]) -> np.ndarray:
    """A copy with a line round the box, never over it: yellow on black, to show in print too."""
    line, drawn = _line_width(pixels), pixels.copy()
    for reach, colour in [(4 * line, _BLACK), (3 * line, _YELLOW), (line, _BLACK)]:
        drawn[pixels_under(box, reach)] = colour
    drawn[pixels_under(box)] = pixels[pixels_under(box)]
    return drawn


def with_path(
    pixels: np.ndarray, steps: np.ndarray, unsure: Sequence[Span], joins: Sequence[int] = ()
) -> np.ndarray:
    """A copy with the course of the feet: yellow, red where unsure, from a ring to a disc.

    No line leads to a frame among `joins`, since the tracker did not go there.
    """
    image = Image.fromarray(pixels)
    draw, line = ImageDraw.Draw(image), _line_width(pixels)
    x, y, width, height = steps["box"].T
    feet = np.c_[x + width / 2, y + height].clip(0, np.subtract(image.size, 1)).tolist()
    in_doubt = contains(unsure, (steps["time"][1:] + steps["time"][:-1]) / 2)
    is_placed = (np.diff(steps["frame"]) == 1) & ~np.isin(steps["frame"][1:], joins)
    strokes = [
        ((*start, *end), "red" if doubt else "yellow")
        for (start, end), doubt, placed in zip(pairwise(feet), in_doubt, is_placed, strict=True)
        if placed
    ]
    for stroke, _colour in strokes:
        draw.line(stroke, "black", 5 * line)
    for stroke, colour in strokes:
        draw.line(stroke, colour, 3 * line)
    draw.circle(feet[0], 6 * line, "black", "yellow", 2 * line)
    draw.circle(feet[-1], 6 * line, "yellow", "black", line)
    return np.asarray(image)


def _line_width(pixels: np.ndarray) -> int:
    return max(1, round(max(pixels.shape) / 800))
