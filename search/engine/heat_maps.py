"""Draws a sighting's votes back onto the patches that cast them."""

import cv2
import numpy as np

_DIMMED = 0.45
_OPACITY = 0.7
_BLUE_TO_RED = cv2.applyColorMap(
    np.linspace(20, 235, 256).astype(np.uint8), cv2.COLORMAP_TURBO
).reshape(256, 3)[:, ::-1]


def render_heat_map(pixels: np.ndarray, support: np.ndarray) -> np.ndarray:
    """The RGB frame darkened, with heat from blue (few votes) to red (many).

    `support` has a row per patch: centre x, centre y, side and weight.
    """
    picture = cv2.convertScaleAbs(pixels, alpha=_DIMMED)
    if not len(support):
        return picture
    centres, sides = support[:, :2], support[:, 2:3]
    left, top = np.clip((centres - sides).min(axis=0), 0, pixels.shape[1::-1]).astype(int)
    right, bottom = np.clip((centres + sides).max(axis=0), 0, pixels.shape[1::-1]).astype(int)
    if right <= left or bottom <= top:
        return picture
    # A patch spreads its weight as a bell, which is a column times a row.
    across, down = (
        np.exp(-0.5 * ((np.arange(*span) + 0.5 - centres[:, [axis]]) / (sides / 4.5)) ** 2)
        for axis, span in enumerate([(left, right), (top, bottom)])
    )
    heat = (down * support[:, 3:4]).T @ across
    heat /= max(heat.max(), 1e-9)
    opacity = _OPACITY * np.clip(8 * heat - 0.2, 0, 1)[..., None]
    area = np.s_[top:bottom, left:right]
    colours = _BLUE_TO_RED[(255 * heat).astype(np.uint8)]
    picture[area] = (1 - opacity) * picture[area] + opacity * colours
    return picture
