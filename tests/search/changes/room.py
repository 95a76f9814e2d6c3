"""A room with a patterned wall and a plain floor, and a bag that is sometimes there."""

from functools import cache

import cv2
import numpy as np

ON_FLOOR, ON_WALL = (100, 135, 40, 30), (100, 40, 40, 30)


@cache
def _wall():
    tiles = np.random.default_rng(0).integers(90, 210, (24, 32, 3), dtype=np.uint8)
    return cv2.resize(tiles, (256, 192), interpolation=cv2.INTER_NEAREST)


def room(bag=None, *, passer_at=None, light=1.0, shift=0, noise_seed=None):
    pixels = _wall().copy()
    pixels[110:] = 150
    if bag:
        x, y, width, height = bag
        pixels[y : y + height, x : x + width] = 30
    if passer_at is not None:
        pixels[20:185, passer_at : passer_at + 60] = (60, 40, 110)
    pixels = cv2.GaussianBlur(np.roll(pixels, shift, axis=1), (0, 0), 0.8) * float(light)
    if noise_seed is not None:
        pixels += np.random.default_rng(noise_seed).normal(0, 3, (192, 256, 1))
    return pixels.clip(0, 255).astype(np.uint8)
