"""The numbers that steer recognition. Scores are in standard deviations of a visit's rivals."""

from typing import NamedTuple


class RecognitionParameters(NamedTuple):
    # Learning from the case's own visits
    components: int = 320
    sample: int = 600  # visits from which the whitening is learnt
    between: float = 0.5  # how far the spread between visits is whitened, beside that within them
    stills: float = 0.5  # the share of that which is left out for visits of a single view
    damping: float = 0.6  # added to each component's variance, in units of their mean
    few: float = 30.0  # visits; with no more, the spread between them is half trusted
    camera_prior: float = 6.0  # visits' worth of the case's mean and spread in each camera's
    case_prior: float = 0.5  # visits' worth of no mean at all in the case's

    # A visit that resembles many is weak evidence
    references: int = 512
    neighbours: int = 3
    hubness: float = 0.5

    # Standing out from the rivals
    usual_spread: float = 0.1  # of the similarities of strangers
    margin: float = 0.8  # over the score that the best of so many strangers would have
    outlier: float = 0.3  # a visit that exceeds that score by more may be the one, and is no rival

    # Closeness in plain terms, which is the logarithm of `far` over the cosine distance
    far: float = 0.125  # no visit that is farther is likely
    same_camera: float = 0.15  # more is needed on the query's own camera
    scarce: float = 0.3  # and among very few visits
    very_close: float = 1.4  # this makes a visit likely, as when most visits are of one person
    own_spread: float = 1.5  # but only within this many times the spread of its own views
    pooled: float = 0.3  # a whole visit is that much closer to anyone than one picture is
    leeway: float = 0.9  # and so much less does among very few

    # Further evidence that a likely visit needs
    near: float = 0.33  # of the mean distance to a camera's visits: up to there, none
    remoteness: float = 4.0  # for each unit of the logarithm of the distance, beyond that
    unknown_camera: float = 2.0  # but at most this, for a picture that may be from anywhere
    other_camera: float = 1.5  # at any distance

    rejection: float = 0.5  # lost per unit by which a rejected sighting is a better match


PARAMETERS = {
    "person": RecognitionParameters(),
    # Vehicles of one model differ only in small things, which stronger whitening brings out.
    "vehicle": RecognitionParameters(
        between=1.0,
        damping=0.1,
        hubness=0.8,
        far=0.025,
        scarce=0.7,
        very_close=2.15,
        near=0.14,
        unknown_camera=2.5,
        other_camera=0.5,
    ),
}
