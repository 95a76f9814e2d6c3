"""The two kinds of forest, and the settings that each is trained with."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

SAMPLES_PER_SECOND = 2.0


@dataclass(frozen=True)
class DefaultProfile:
    samples_per_second: float | None = SAMPLES_PER_SECOND  # None takes every frame
    min_contrast: float = 14.0  # GLCM contrast in squared grey levels, in a well lit picture
    change: float = 0.32  # a patch has changed when its correlation falls by this much
    min_saliency: float = 0.3  # of a neighbourhood that is stored between whole samples
    # Shares of the finest level's cells, for patches that are seen in one sample only
    room_when_whole: float = 0.18
    room_between: float = 0.05
    always_kept: float = -0.25  # the saliency from which a whole sample has room for any patch
    leaf_size: int = 64  # patches at most
    stills_leaf_size: int = 256  # a still is the only chance to see a thing
    seed: int = 0


@dataclass(frozen=True)
class PaperProfile:
    """The method of Henderson and Izquierdo (2016), sections 3.1 to 3.3."""

    samples_per_second: float | None = None
    trees: int = 5
    depth: int = 5
    patches: int = 200
    threshold: float = 0.015
    seed: int = 0
    # For the first experiment: all of a frame's patches are positive, and these give the negatives.
    outside_pictures: tuple[np.ndarray, ...] = field(default=(), compare=False)


Profile = DefaultProfile | PaperProfile
DEFAULT, PAPER = DefaultProfile(), PaperProfile()
PROFILES: dict[str, Profile] = {"default": DEFAULT, "paper": PAPER}


class Setting(NamedTuple):
    kind: type[int] | type[float]
    least: float
    most: float
    meaning: str


# What users may set, in every interface. A node's number must fit 16 bits, which bounds the depth,
# and the GLCM contrast of 8 grey levels cannot exceed 7 squared.
SETTINGS = {
    "trees": Setting(int, 1, 100, "Trees in a paper forest"),
    "depth": Setting(int, 1, 15, "Greatest depth of a paper forest's trees"),
    "patches": Setting(int, 1, 5000, "Positive patches that a paper forest takes from a frame"),
    "threshold": Setting(float, 0, 49, "GLCM contrast above which a paper patch is positive"),
    "seed": Setting(int, 0, 2**31 - 1, "Seed of the forest's random choices"),
}


def make_profile(name: str, settings: Mapping[str, float]) -> Profile:
    """Raises ValueError, with a message for the user, if a setting does not fit."""
    profile = PROFILES[name]
    for key, value in settings.items():
        setting = SETTINGS[key]
        if not hasattr(profile, key):
            raise ValueError(f"The {name} profile has no setting for {key}.")
        if not setting.least <= value <= setting.most:
            raise ValueError(f"Give {key} a value from {setting.least} to {setting.most}.")
    return replace(profile, **settings)  # type: ignore[arg-type]
