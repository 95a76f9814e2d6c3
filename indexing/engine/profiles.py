"""The settings that a forest is trained with."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Profile:
    name: str
    samples_per_second: float | None = 2.0  # None takes every frame
    min_contrast: float = 10.0  # GLCM contrast, in squared grey levels
    change: float = 0.12  # a patch has changed when its correlation falls by this much
    fleeting_share: float = 0.08  # of a frame's cells, the most that may store a passing sight
    max_commonness: float = 99.0
    leaf_size: int = 64
    seed: int = 0


DEFAULT = Profile("default")
PROFILES = {profile.name: profile for profile in (DEFAULT,)}
