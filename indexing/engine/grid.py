"""Where patches lie: an octave pyramid, a chessboard of cells on each level, and their contrast.

The patch of cell (row, column) is centred on x = STEP * (column + 1), y = STEP * (row + 1) of its
level, measured from the picture's top left corner. Only cells with an even row + column are used.
"""

from typing import NamedTuple

import cv2
import numpy as np

from indexing.engine.kernels import kernel, lean_kernel

PATCH = 16  # pixels a side
HALF_PATCH = PATCH // 2  # the same in a level's half-size planes
STEP = 4  # pixels between cells
MARGIN = PATCH // 2 - STEP  # how far the outermost patches overhang the picture
SMALLEST_LEVEL = 12  # pixels on its short side, which is room for two cells
ROWS, COLUMNS, FIRST_CELL = range(3)  # the columns of a layout
_PLACE_BITS = 14  # for a row, and for a column: enough for 65,536 pixels
_PLACE_MASK = (1 << _PLACE_BITS) - 1
_NEIGHBOUR_PAIRS = 2 * PATCH * (PATCH - 1)  # in a patch, across and down
DIMMEST = 0.1  # in the lighting map
_WELL_LIT = 100  # grey levels
_MAP_SIDE = 64  # the lighting map's short side is less
_LAMP_FILTER = 0.15  # of the short side: the median filter that wipes out lamps and clocks


class Level(NamedTuple):
    """A picture in the two forms that patches are cut from."""

    luma: np.ndarray  # uint8 (height, width)
    half: np.ndarray  # uint8 (3, height / 2, width / 2): Y, Cr, Cb


def halve(pixels: np.ndarray) -> np.ndarray:
    height, width = pixels.shape[0] // 2, pixels.shape[1] // 2
    return cv2.resize(
        pixels[: 2 * height, : 2 * width], (width, height), interpolation=cv2.INTER_AREA
    )


def make_level(pixels: np.ndarray) -> tuple[Level, np.ndarray]:
    """The level of an RGB picture, and that picture at half size."""
    smaller = halve(pixels)
    half = np.stack(cv2.split(cv2.cvtColor(smaller, cv2.COLOR_RGB2YCrCb)))
    return Level(cv2.cvtColor(pixels, cv2.COLOR_RGB2GRAY), half), smaller


def _padded(plane: np.ndarray, margin: int) -> np.ndarray:
    return cv2.copyMakeBorder(plane, margin, margin, margin, margin, cv2.BORDER_REPLICATE)


def pyramid(pixels: np.ndarray) -> list[Level]:
    """Every level, largest first, each with its margin."""
    levels = []
    while min(pixels.shape[:2]) >= SMALLEST_LEVEL:
        (luma, half), pixels = make_level(pixels)
        half = np.stack([_padded(plane, MARGIN // 2) for plane in half])
        levels.append(Level(_padded(luma, MARGIN), half))
    return levels


def lighting(levels: list[Level]) -> np.ndarray:
    """A small map of the picture: 1 where it is well lit, down to DIMMEST where it is dim.

    Contrasts fall with the square of the light. A place has as much as its own brightness shows,
    or the range of greys round it if that is less, as in fog or infrared. The range is that of the
    plainest large window that holds the place, so a bright part raises nothing but itself.
    """
    if not levels:
        return np.ones((1, 1), np.float32)
    inner = slice(MARGIN // 2, -MARGIN // 2)
    lumas = (level.half[0, inner, inner] for level in levels)
    luma = next(each for each in lumas if min(each.shape) < _MAP_SIDE)
    side = min(luma.shape)
    brightness = cv2.medianBlur(luma, int(side * _LAMP_FILTER) | 1)
    window = np.ones((side | 1, side | 1), np.uint8)
    spread = cv2.erode(cv2.morphologyEx(brightness, cv2.MORPH_GRADIENT, window), window)
    return np.square(np.minimum(brightness, spread) / np.float32(_WELL_LIT)).clip(DIMMEST, 1)


def layout(height: int, width: int) -> np.ndarray:
    """int32 (levels + 1, 3): each level's rows, columns and first cell. The last is empty."""
    table, cells = [], 0
    while min(height, width) >= SMALLEST_LEVEL:
        rows, columns = height // STEP - 1, width // STEP - 1
        table.append((rows, columns, cells))
        cells += rows * ((columns + 1) // 2)
        height, width = height // 2, width // 2
    return np.array([*table, (0, 0, cells)], np.int32)


@lean_kernel
def cell_of(levels: np.ndarray, level: int, row: int, column: int) -> int:
    """A cell's number in the picture. A row of the chessboard uses half of its columns."""
    return levels[level, FIRST_CELL] + row * ((levels[level, COLUMNS] + 1) >> 1) + (column >> 1)


@lean_kernel
def locate_cell(levels: np.ndarray, cell: int) -> tuple[int, int, int]:
    """The level, row and column of a cell's number."""
    level = 0
    while cell >= levels[level + 1, FIRST_CELL]:
        level += 1
    number, across = cell - levels[level, FIRST_CELL], (levels[level, COLUMNS] + 1) >> 1
    row = int(np.uint32(number) // np.uint32(across))
    return level, row, 2 * (number - row * across) + (row & 1)


@lean_kernel
def place_of(level: int, row: int, column: int) -> int:
    """A cell's coordinates packed into 32 bits, which do not depend on the picture's size."""
    return level << 2 * _PLACE_BITS | row << _PLACE_BITS | column


@lean_kernel
def split_place(place: int) -> tuple[int, int, int]:
    return place >> 2 * _PLACE_BITS, place >> _PLACE_BITS & _PLACE_MASK, place & _PLACE_MASK


@kernel
def glcm_contrast(luma: np.ndarray, step: int) -> np.ndarray:
    """GLCM contrast of the patch whose corner is at every `step` pixels.

    With 256 grey levels, distance 1 and the mean of the angles 0 and 90 degrees, this is the mean
    squared difference between neighbours, so it is a running sum and no matrix is built.
    """
    height, width = luma.shape
    contrast = np.empty(((height - PATCH) // step + 1, (width - PATCH) // step + 1), np.float32)
    # Cumulative sums down each column, in a ring buffer of the last PATCH + 1 rows.
    across = np.zeros((PATCH + 1, width), np.int32)
    down = np.zeros((PATCH + 1, width), np.int32)
    sums = np.empty(width, np.int32)
    for y in range(height):
        line, above = luma[y], luma[max(y - 1, 0)]
        now, before = (y + 1) % (PATCH + 1), y % (PATCH + 1)
        _add_squares(across[before], line[1:], line, across[now])
        _add_squares(down[before], line, above, down[now])
        top = y + 1 - PATCH
        if top < 0 or top % step:
            continue
        across_now, across_top = across[now], across[top % (PATCH + 1)]
        down_now, down_top = down[now], down[(top + 1) % (PATCH + 1)]
        for x in range(width):
            sums[x] = across_now[x] - across_top[x] + down_now[x] - down_top[x]
        for column in range(contrast.shape[1]):
            left = np.uint64(column * step)
            last = left + np.uint64(PATCH - 1)
            # The last column's neighbour across lies outside the patch.
            total = np.int32(across_top[last] - across_now[last])
            for x in range(PATCH):
                total = np.int32(total + sums[left + np.uint64(x)])
            contrast[top // step, column] = total * np.float32(1 / _NEIGHBOUR_PAIRS)
    return contrast


@lean_kernel
def _add_squares(sums: np.ndarray, first: np.ndarray, second: np.ndarray, out: np.ndarray) -> None:
    for x in range(len(first)):
        difference = np.int32(first[x]) - np.int32(second[x])
        out[x] = sums[x] + difference * difference
