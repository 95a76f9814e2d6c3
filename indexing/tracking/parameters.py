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
    change: float = 0.15  # in its look, at which a tracklet is cut
    # For each round, the longest gap that it bridges and the least confidence of its links.
    rounds: tuple[tuple[float, float], ...] = ((2.0, 0.6), (2.0, 0.4), (6.0, 0.4), (6.0, 0.0))
    join_odds: float = 0.5
    join_motion: float = 0.6  # weights
    forest: float = 1.3
    colour: float = 30.0
    alike: float = 0.17  # the root mean square difference of features that says nothing either way
    leaving: float = 5.0  # odds lost if they would have left the picture and come back
    walking: float = 0.3  # a speed
    hiding: float = 0.3  # odds lost for each second unseen

    # Finishing
    sure: float = 0.95  # a score of the detector that needs no support from motion
    least_seen: float = 0.4  # the share of its time in which a track has a box of its own
    least_travel: float = 1.5  # of anything else
    shortest: float = 0.9  # of a track that goes nowhere
    caution: float = 6.0  # the power of a link's probability, which overstates how sure it is
    longest_fill: float = 2.0
    smoothing: float = 0.3

    @property
    def longest_gap(self) -> float:
        return max(gap for gap, _ in self.rounds)


DEFAULT_PARAMETERS = TrackerParameters()
