"""Checks a query's box. Light to import, so that the web server can refuse one at once."""

import math

import numpy as np

from indexing.boxes import Box

MIN_SIDE = 6
MIN_AREA = 120
_MIN_DETAIL = 2.0  # grey levels, root mean square, beyond a plain slope of light


class QueryError(ValueError):
    """The box cannot be searched for. The message is for the user."""


def check_query(pixels: np.ndarray, box: Box | None) -> Box:
    """The part of `box` inside the RGB picture; all of the picture if there is no box."""
    picture_height, picture_width = pixels.shape[:2]
    x, y, width, height = box or (0, 0, picture_width, picture_height)
    if not all(map(math.isfinite, (x, y, width, height))) or width <= 0 or height <= 0:
        raise QueryError("The box needs a width and a height above zero.")
    left, top = max(x, 0), max(y, 0)
    width, height = min(x + width, picture_width) - left, min(y + height, picture_height) - top
    if width <= 0 or height <= 0:
        raise QueryError(
            f"The box lies outside the picture, which is {picture_width} x {picture_height} pixels."
        )
    if min(width, height) < MIN_SIDE or width * height < MIN_AREA:
        side = math.ceil(math.sqrt(MIN_AREA))
        raise QueryError(
            f"The box is too small: it covers {width:.0f} x {height:.0f} pixels of the picture. "
            f"Draw it at least {side} x {side}."
        )
    if _detail(pixels[int(top) : math.ceil(top + height), int(left) : math.ceil(left + width)]):
        return float(left), float(top), float(width), float(height)
    raise QueryError("There is nothing in the box to match. Draw it round a pattern or an outline.")


def _detail(crop: np.ndarray) -> bool:
    """Whether anything is left once fine noise and an even slope of light are taken away."""
    block = min(max(2, max(crop.shape[:2]) // 64), min(crop.shape[:2]) // 3)
    rows, columns = crop.shape[0] // block, crop.shape[1] // block
    blocks = crop[: rows * block, : columns * block].reshape(rows, block, -1).sum(1, np.uint32)
    grey = blocks.reshape(rows, columns, block, 3).sum(2) @ [0.299, 0.587, 0.114] / block**2
    y, x = np.indices(grey.shape).reshape(2, -1)
    slopes = np.c_[np.ones(grey.size), x, y]
    rest = grey.ravel() - slopes @ np.linalg.solve(slopes.T @ slopes, slopes.T @ grey.ravel())
    return bool(rest.std() >= _MIN_DETAIL)
