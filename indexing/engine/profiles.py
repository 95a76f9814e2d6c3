"""The settings that a forest is trained with."""

from dataclasses import dataclass

SAMPLES_PER_SECOND = 2.0


@dataclass(frozen=True)
class Profile:
    name: str
    samples_per_second: float | None = SAMPLES_PER_SECOND  # None takes every frame
    min_contrast: float = 14.0  # GLCM contrast in squared grey levels, in a well lit picture
    change: float = 0.32  # a patch has changed when its correlation falls by this much
    min_merit: float = 0.5  # of a neighbourhood that is stored between whole samples
    leaf_size: int = 64
    seed: int = 0


DEFAULT = Profile("default")
PROFILES = {profile.name: profile for profile in (DEFAULT,)}
