"""The stretches of track that pass from association to joining and finishing."""

from typing import NamedTuple

import numpy as np

# Boxes are x, y, width and height. `drift` is how far the camera's motion had shifted the picture.
STEP = np.dtype(
    [
        ("frame", "i8"),
        ("time", "f8"),
        ("box", "f8", 4),
        ("drift", "f8", 2),
        ("score", "f4"),  # the detector's
        ("covered", "f4"),  # the share of the box that is under another, or outside the picture
        ("confidence", "f4"),  # that this is the person of the step before
    ]
)


class Tracklet(NamedTuple):
    steps: np.ndarray  # of STEP, in order
    looks: np.ndarray  # (samples, FEATURES) of the person; until it is cut, one for each step
    surroundings: np.ndarray  # and of what was beside them

    @property
    def start(self) -> float:
        return float(self.steps["time"][0])

    @property
    def end(self) -> float:
        return float(self.steps["time"][-1])


def steadied(boxes: np.ndarray, drift: np.ndarray) -> np.ndarray:
    """Boxes as a camera that stood still would have seen them."""
    return boxes - np.concatenate([drift, np.zeros_like(drift)], axis=-1)


def shared_areas(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """(first, second): the area that each pair of boxes has in common."""
    first, second = first[:, None], second[None]
    ends = np.minimum(first[..., :2] + first[..., 2:], second[..., :2] + second[..., 2:])
    return (ends - np.maximum(first[..., :2], second[..., :2])).clip(min=0).prod(axis=-1)


def spread_out(samples: np.ndarray, most: int) -> np.ndarray:
    return samples[np.linspace(0, len(samples) - 1, min(most, len(samples))).astype(int)]
