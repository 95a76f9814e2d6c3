"""The light in a picture: its colour cast, how dim it is, and whether it has colour at all."""

from typing import NamedTuple

import numpy as np

_SAMPLES = 1500
_LUMA = np.array([0.299, 0.587, 0.114], np.float32)
# In logarithms of red, green and blue. Lamps and daylight differ mostly along the first.
_AXES = np.array([[1, 0, -1], [-0.5, 1, -0.5]], np.float32)
_USUAL_CAST, _MOST_CAST = np.array([0.12, 0.04]), np.array([0.6, 0.1])
_BRIGHT, _MOST_GAIN = 185, 1.8  # what the brightest parts of a well-lit picture reach
_TINTED = 3.5  # grey levels from the picture's own tint, beyond which a pixel has a colour


class Light(NamedTuple):
    gains: np.ndarray  # for red, green and blue, which make grey things grey
    is_colourless: bool  # as under infrared light, in which black cloth may look white


def light_of(pixels: np.ndarray, figure: np.ndarray) -> Light:
    """`figure` is the part of the RGB picture that matters, which may hold its only colour."""
    scene = _sampled(pixels)
    gains = np.exp(-_cast(scene) @ np.linalg.pinv(_AXES).T)
    gains *= np.clip(_BRIGHT / max(np.quantile(scene @ _LUMA, 0.99), 1), 1, _MOST_GAIN)
    return Light(gains.astype(np.float32), _is_colourless(scene, _sampled(figure)))


def _sampled(pixels: np.ndarray) -> np.ndarray:
    step = max(int((pixels.size / 3 / _SAMPLES) ** 0.5), 1)
    return pixels[::step, ::step].reshape(-1, 3).astype(np.float32)


def _cast(scene: np.ndarray) -> np.ndarray:
    """The colour of what is nearest to grey, by mean shift. A plain mean would take in a lawn."""
    lit = scene[abs(np.maximum.reduce([*scene.T]) - 140) < 110]  # neither black nor clipped
    cast, ratios, brightness = np.zeros(2), np.log(lit + 4) @ _AXES.T, lit @ _LUMA
    for _ in range(8 if len(lit) else 0):
        weights = brightness / (1 + np.square(ratios - cast) @ _USUAL_CAST**-2) ** 2
        cast = weights @ ratios / weights.sum()
    return cast.clip(-_MOST_CAST, _MOST_CAST)


def _is_colourless(scene: np.ndarray, figure: np.ndarray) -> bool:
    """Whether colour follows from brightness alone, since night pictures often have a tint."""

    def terms(pixels: np.ndarray) -> np.ndarray:
        luma = pixels @ _LUMA / 255
        return np.array([np.ones_like(luma), luma, luma * luma]).T

    def apart(pixels: np.ndarray, tint: np.ndarray) -> np.ndarray:
        return np.ptp(np.ascontiguousarray((pixels - terms(pixels) @ tint).T), axis=0) / 2

    # A caption or a clock may be in colour, so the fit gives less and less weight to outliers.
    weights = np.ones((len(scene), 1))
    for _ in range(4):
        tint = np.linalg.lstsq(terms(scene) * weights, scene * weights, rcond=1e-3)[0]
        weights = 1 / (1 + apart(scene, tint)[:, None])
    return all((apart(each, tint) > _TINTED).mean() < 0.03 for each in (scene, figure))
