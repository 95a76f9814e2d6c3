"""What a patch's code leaves out, in 32 bits: its commonness, and its two main colours.

The code says which pixels are dark and which light. A tone says what colour each kind is, as a
lightness, a redness and a blueness. Tones are ratios, so that more light shifts the lightness and
leaves the hue. Commonness is high for what matches by chance, such as an edge, and 0 on average.
"""

import numpy as np

from indexing.engine.grid import HALF_PATCH
from indexing.engine.kernels import inlined, lean_kernel
from indexing.engine.vectors import copy_square

DARK, LIGHT = 0, 13  # the first bit of each tone
PLANES, TONE_PIXELS = 3, HALF_PATCH**2  # Y, Cr and Cb
_RED, _BLUE = 5, 9  # bits into a tone
_LIGHTNESS_MASK, _CHROMA_MASK = 31, 15
_COMMONNESS_BIT, _COMMONNESS_STEPS, _MOST_COMMON = 26, 8, 31  # the top bits, with the sign

_LEAST_WEIGHT = 0.1  # in grey levels from the mean; gives a flat patch its one colour twice
_LUMA_OFFSET = 40  # grey levels added to each, so that noise in the dark makes no large ratios
_NEUTRAL_CHROMA = 128
_CENTRE_SIGMA = 2  # half-size pixels
# A tone is measured in units of which 60 make a unit of log luma, and 150 one of chroma over luma.
_LIGHTNESS_UNITS, _CHROMA_UNITS = 60, 150
_LIGHTNESS_STEP = 4  # units
_CHROMAS = (6 * np.sinh(0.4 * np.arange(-7, 9))).astype(np.float32)  # finest near grey
_CHROMA_BOUNDS = (_CHROMAS[1:] + _CHROMAS[:-1]) / 2

_gaussian = np.exp(-0.5 * ((np.arange(HALF_PATCH) - (HALF_PATCH - 1) / 2) / _CENTRE_SIGMA) ** 2)
_CENTRE_WEIGHTS = (np.outer(_gaussian, _gaussian) / _gaussian.sum() ** 2).astype(np.float32).ravel()


@lean_kernel
def commonness_of(traits: int) -> np.float32:
    return np.float32(np.int32(traits) >> _COMMONNESS_BIT) * np.float32(1 / _COMMONNESS_STEPS)


@lean_kernel
def tone_of(traits: int, tone: int) -> tuple[np.float32, np.float32, np.float32]:
    """Lightness, redness and blueness, in units."""
    return (
        np.float32(_LIGHTNESS_STEP * (traits >> tone & _LIGHTNESS_MASK)),
        _CHROMAS[np.uint64(traits >> tone + _RED & _CHROMA_MASK)],
        _CHROMAS[np.uint64(traits >> tone + _BLUE & _CHROMA_MASK)],
    )


@lean_kernel
def contrast_of(traits: int) -> np.float32:
    return tone_of(traits, LIGHT)[0] - tone_of(traits, DARK)[0]


@lean_kernel
def _steps_apart(first: int, second: int, bit: int, mask: int) -> np.int32:
    return abs(np.int32(np.int32(first >> bit & mask) - np.int32(second >> bit & mask)))


@lean_kernel
def tone_distance(first: int, second: int) -> np.int32:
    """The sum of the steps between both tones. A step of hue counts twice."""
    total = np.int32(0)
    for tone in (DARK, LIGHT):
        hue = _steps_apart(first, second, tone + _RED, _CHROMA_MASK)
        hue += _steps_apart(first, second, tone + _BLUE, _CHROMA_MASK)
        total = np.int32(total + _steps_apart(first, second, tone, _LIGHTNESS_MASK) + 2 * hue)
    return total


@lean_kernel
def _chroma_step(chroma: np.float32) -> int:
    step = np.int32(0)
    for at in range(len(_CHROMA_BOUNDS)):
        step = np.int32(step + (chroma > _CHROMA_BOUNDS[at]))
    return int(step)


@inlined
def measure_traits(
    half: np.ndarray, corner: np.ndarray, commonness: float, pixels: np.ndarray
) -> int:
    """Of the patch at `corner` of a level. `pixels` (PLANES, TONE_PIXELS) is scratch space."""
    for plane in range(PLANES):
        copy_square(half[plane], corner[1] >> 1, corner[0] >> 1, HALF_PATCH, pixels[plane])
    mean = np.float32(0)
    for at in range(TONE_PIXELS):
        mean += _CENTRE_WEIGHTS[at] * pixels[0, at]
    steps = int(np.rint(commonness * _COMMONNESS_STEPS))
    traits = min(max(steps, -_MOST_COMMON), _MOST_COMMON) << _COMMONNESS_BIT
    for tone in (DARK, LIGHT):
        side = np.float32(1 if tone == LIGHT else -1)
        total = luma = red = blue = np.float32(0)
        for at in range(TONE_PIXELS):
            beyond = side * (pixels[0, at] - mean)
            weight = _CENTRE_WEIGHTS[at] * (
                beyond if beyond > _LEAST_WEIGHT else np.float32(_LEAST_WEIGHT)
            )
            total += weight
            luma += weight * pixels[0, at]
            red += weight * pixels[1, at]
            blue += weight * pixels[2, at]
        lit = luma / total + np.float32(_LUMA_OFFSET)
        lightness = np.log(lit / np.float32(_LUMA_OFFSET)) * (_LIGHTNESS_UNITS / _LIGHTNESS_STEP)
        redness = _chroma_step(np.float32(_CHROMA_UNITS * (red / total - _NEUTRAL_CHROMA) / lit))
        blueness = _chroma_step(np.float32(_CHROMA_UNITS * (blue / total - _NEUTRAL_CHROMA) / lit))
        traits |= (int(np.rint(lightness)) | redness << _RED | blueness << _BLUE) << tone
    return traits
