"""The numbers that steer the tracker. Lengths are in people's heights, and times in seconds."""

from dataclasses import dataclass


@dataclass(frozen=True)
class TrackerParameters:
    use_forest: bool = True

    # Motion: standard deviations of the centre's x and y, and of the height
    jitter: tuple[float, float, float] = (0.05, 0.05, 0.08)  # of a detection
    first_speed: tuple[float, float, float] = (0.7, 0.3, 0.15)
    swerve: tuple[float, float, float] = (0.35, 0.15, 0.1)  # how the speed changes in a second

    # Association. Odds are logarithms, against the detection being of someone new.
    gate: float = 20.0  # squared Mahalanobis distance
    odds: float = 1.0  # before motion and appearance
    margin: float = 2.0  # a detection that another track wants almost as much is given to neither
    patience: float = 0.4  # before an unmatched track ends
    least_score: float = 0.65  # of a box that starts a track
    crowded: float = 0.25  # a box that is covered by more than this teaches the forest nothing

    # Joining
    touching: float = 0.3  # the share of the smaller box at which two tracklets meet
    gaps: tuple[float, ...] = (2.0, 6.0, 6.0)  # the longest of each round
    join_odds: float = 0.5
    join_motion: float = 0.45  # weights
    join_appearance: float = 1.8
    hiding: float = 0.5  # odds lost for each second unseen
    # A forest only chooses among its classes, so it takes a stranger for whoever was there before.
    alike: float = 0.11  # the root mean square difference of features at which a join loses odds
    unlike: float = 150.0  # for each unit of that

    # Finishing
    sure: float = 0.95  # a score of the detector that needs no support from motion
    least_travel: float = 1.5  # of anything else
    shortest: float = 0.5
    longest_fill: float = 3.0
    smoothing: float = 0.3


DEFAULT_PARAMETERS = TrackerParameters()
