"""The numbers that steer a search."""

from typing import NamedTuple


class Tuning(NamedTuple):
    smallest: float = 16.0
    sizes: int = 6
    stride: int = 2
    inset: float = 4.0
    lean: float = 0.26
    stretch: float = 0.17
    shaped: int = 6
    thin: float = 0.6
    upsample: float = 1.6
    voters: int = 100
    leaves: int = 2
    neighbours: int = 8
    vote_colour: float = 0.5
    vote_floor: float = 0.0
    vote_base: float = 0.0
    reach: float = 0.2
    patience: int = 20
    promising: float = 2.0
    rounds: int = 3
    shift: int = 1
    shift_cost: float = 0.15
    stiffness: float = 0.03
    floor: float = -2.0
    missing: float = -1.0
    edge: float = 0.5
    commonness: float = 1.0
    odd_cost: float = 1.0
    hue: float = 6.0
    light: float = 15.0
    align_colour: float = 0.5
    flat: float = 10.0
    coarse: float = 0.5
    w_hue: float = 1.0
    w_light: float = 1.0
    w_count: float = 4.0
    w_bend: float = 1.0
    w_neg: float = 0.3
    colour_floor: float = 0.0
    common_base: float = 8.0
    fit_floor: float = 0.0


TUNING = Tuning()
