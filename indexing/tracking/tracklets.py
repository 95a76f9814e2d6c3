"""The stretches of track that pass from association to joining and finishing."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from indexing.networks.kinds import Kind

# Kinds are indices into `list(Kind)`. Motion alone does not say what moved.
UNKNOWN, PERSON = -1, list(Kind).index(Kind.PERSON)

KEPT_LOOKS = 120  # by a tracklet, once it is cut

OBSERVATION = np.dtype(
    [
        ("frame", "<i4"),
        ("time", "<f8"),
        ("waited", "<f4"),  # seconds before it in which no frame was looked at
        ("box", "<f8", 4),  # x, y, width and height in display pixels
        ("size", "<f4"),  # by which its travel is measured
        ("drift", "<f8", 2),  # how far the camera's motion had shifted the picture
        ("speed", "<f4", 2),  # by optical flow, or 0
        ("score", "<f4"),
        ("kind", "i1"),
        ("verdict", "<f4"),  # the detector's score, if it found this here
        ("outline", "<f4", 4),  # and its box, which fits better than one from motion
        ("bag", "<f4"),  # and its chance that they carry one
        ("missed", "?"),  # it looked, and found others but not this
        ("moving", "<f4"),  # the share of the box that is foreground
        ("at_edge", "?"),  # of the picture
        ("covered", "<f4"),  # the share that is under another box, or outside the picture
        ("confidence", "<f4"),  # that this is the person of the step before
    ]
)


class Portrait(NamedTuple):
    """A clear view of a tracklet, as it would be stored."""

    frame: int
    box: np.ndarray
    vector: np.ndarray
    clarity: float
    is_vehicle: bool  # how it was described
    colours: np.ndarray
    picture: bytes  # JPEG


class Tracklet(NamedTuple):
    steps: np.ndarray  # of OBSERVATION, in order
    looks: np.ndarray  # (samples, FEATURES) of the person; until it is cut, one for each step
    surroundings: np.ndarray  # and of what was beside them
    portraits: tuple[Portrait, ...] = ()

    @property
    def start(self) -> float:
        return float(self.steps["time"][0])

    @property
    def end(self) -> float:
        return float(self.steps["time"][-1])

    @property
    def kind(self) -> int:
        """By the detector's votes: first whether it is a vehicle, and then which."""
        known = self.steps[self.steps["kind"] != UNKNOWN]
        if not len(known):
            return UNKNOWN
        votes = np.bincount(known["kind"], known["verdict"] + 0.01, len(Kind))
        if 2 * votes[PERSON] >= votes.sum():
            return PERSON
        votes[PERSON] = 0
        return int(votes.argmax())

    def thinned(self) -> "Tracklet":
        """With one step a second while nothing changes, since a car may be parked for hours."""
        steps = self.steps.copy()
        repeats = (np.diff(steps["box"], axis=0) == 0).all(axis=1)
        repeats &= np.diff(steps["time"]) < steps["waited"][1:] + 1e-3
        repeats &= np.diff(steps["time"] // 1) == 0
        kept = np.flatnonzero(~(np.r_[False, repeats] & np.r_[repeats, False]))
        steps["waited"][kept] = np.diff(steps["waited"].cumsum(dtype=float)[kept], prepend=0)
        return self._replace(steps=steps[kept])

    def shifted(self, drift: np.ndarray) -> "Tracklet":
        steps = self.steps.copy()
        steps["drift"] += drift
        return self._replace(steps=steps)


class Chunk(NamedTuple):
    """What was seen in a run of frames."""

    span: tuple[float, float]  # seconds
    tracklets: list[Tracklet]
    drift: np.ndarray  # from its first frame to its last
    untracked: list[range]  # frames in which the camera moves, if there is only motion to go by
    moved: float = math.inf  # the time at which the camera was first seen to have turned


def observations(boxes: np.ndarray, scores: ArrayLike, kinds: ArrayLike) -> np.ndarray:
    seen = np.zeros(len(boxes), OBSERVATION)
    seen["box"], seen["score"], seen["kind"], seen["confidence"] = boxes, scores, kinds, 1
    return seen


def is_vehicle(kinds: ArrayLike) -> np.ndarray:
    return np.not_equal(kinds, PERSON) & np.not_equal(kinds, UNKNOWN)


def are_compatible(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """(first, second): False where one kind is a person and the other a vehicle."""
    first, second = first[:, None], second[None]
    return ~((first == PERSON) & is_vehicle(second) | is_vehicle(first) & (second == PERSON))


def steadied(boxes: np.ndarray, drift: np.ndarray) -> np.ndarray:
    """Boxes as a camera that stood still would have seen them."""
    return boxes - np.concatenate([drift, np.zeros_like(drift)], axis=-1)


def spread_out(samples: np.ndarray, most: int) -> np.ndarray:
    return samples[np.linspace(0, len(samples) - 1, min(most, len(samples))).astype(int)]


def difference(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """Between looks: the root mean square of their features' differences."""
    return np.sqrt(np.square(first - second).mean(axis=-1))
