"""The numbers that steer a search. Evidence is measured in units of log likelihood ratio."""

from typing import NamedTuple


class SearchParameters(NamedTuple):
    # Views of the query
    smallest: float = 16.0  # pixels
    sizes: int = 11  # three to an octave
    max_enlargement: float = 1.25
    inset: float = 2.0  # pixels from the edge of the box to the outermost patches' centres
    rotation: float = 0.26  # radians
    stretch: float = 0.17  # logarithm: so much wider, and so much less tall

    # Votes
    patches_per_voter: float = 100.0  # of a segment
    voters_per_hit: float = 10.0  # likely ones; with fewer, they crowd each other out of the votes
    neighbours: int = 2
    least_evidence: float = 1.5  # a patch with less does not vote
    sure_evidence: float = 12.0  # a patch with this much evidence votes even if others are nearer
    vote_colour: float = 2.5  # the most that a patch's colours add
    vote_radius: float = 0.2  # sizes; votes farther apart do not agree
    voters_per_miss: float = 10.0  # peaks are scored until voters / this in a row come to nothing

    # A still is the only chance to see a thing.
    stills_effort: float = 4.2  # times as many voters
    stills_neighbours: int = 4
    stills_voters_per_miss: float = 18.0  # no peak is dropped early, so each costs more
    misses_per_still: float = 25.0  # at most, however large it is
    stills_margin: float = 1.06  # of a box: another view often shows more than the query did

    # Scoring a peak
    shift_cost: float = 0.08  # per squared pixel that a patch moves to find its match
    stiffness: float = 0.012  # how firmly a fit keeps the pose that it started from
    # In video, a peak is dropped as soon as its matches' mean evidence and its votes fall below
    # these: at a glance, before its first fit and before each later one:
    worth_scoring: float = 3.6
    worth_fitting: float = 3.4
    worth_refitting: float = 4.6
    patch_bonus: float = 0.3  # added to every match
    unstored: float = 3.0  # per unit of commonness, where a plain patch may have been left out
    edge_discount: float = 0.75
    commonness: float = 1.4
    coarse: float = 0.6  # the weight of a patch on a level above the finest
    prior_patches: float = 2.5  # patches' worth of no evidence that every mean includes
    extent: float = 1.1  # per logarithm of the number of patches
    votes: float = 0.5  # per logarithm of the votes
    max_votes: float = 30.0  # in a small forest, with few rivals, votes come cheap
    distortion: float = 0.5
    turn: float = 0.2
    # Colour can only add to the evidence of shape: a logo may be painted in any.
    colour: float = 0.6
    max_colour: float = 3.5  # or any two things of the same bright colours would be likely
    hue: float = 1.5
    vividness: float = 0.4
    lightness: float = 0.6
    colour_layout: float = 1.7
    contrast: float = 0.3  # small, since dim light lowers it
    # The gain of a very close match
    exact_odd: float = 2.0
    exact_centre: float = 0.25
    exact_from: float = 6.75
    max_exact: float = 3.0

    # Query expansion, in a folder of stills
    expansions: int = 3
    expand_from: float = 10.5  # the evidence of a match that may be sought in its turn
    copy: float = 21.0  # a match with this much is the query over again
    expansion_sizes: int = 8
    expansion_effort: float = 1.4
    expansion_cost: float = 0.5  # taken from the evidence of all that an expansion finds
    pooling: float = 0.3  # the share that each other query adds,
    pooled_from: float = 8.0  # of its evidence beyond this

    # Re-ranking, in a folder of stills
    first_looks: int = 10  # from which the expansions are chosen
    final_looks: int = 40
    least_preview: float = 20.0  # pixels: a box that a preview reduces to less is left as it is
    box_temperature: float = 0.05  # a box whose cosine is lower by this weighs 1 / e as much
    similarity: float = 10.0  # the evidence that a unit of cosine is worth

    # Refined searches
    consensus: float = 0.5  # the weight of the examples' mean evidence, beside their best
    evidence_floor: float = 6.0  # evidence below this counts as this
    rejection: float = 1.0  # lost per unit by which a rejected sighting matches better
    rejection_margin: float = 2.0

    # Following a thing from hit to hit. Distances are in its own sizes.
    jitter: float = 0.25  # of a box round a thing that has not moved
    max_speed: float = 2.2  # a second, while its velocity is unknown
    max_small_speed: float = 20.0  # that of a small badge on someone who walks
    drift: float = 0.5  # a second, off its course
    drift_share: float = 0.2  # of its speed, besides
    resizing: float = 1.0  # logarithm of the most that its area changes
    fading: float = 3.5  # the most that its evidence falls, counted from no higher than likely
    distance_cost: float = 5.0  # the evidence that the worst fit costs, in choosing the next hit
    delay_cost: float = 4.0  # and that each second unseen costs
    ambiguity_margin: float = 3.0  # evidence by which the next hit must beat any on another thing
    strong_share: float = 0.9  # of the best hit's evidence; less is weak, unless it is likely
    longest_weak: float = 3.1  # seconds; weak hits may be of a passer-by, or of an empty place

    # Evidence of a hit
    possible: float = 7.5  # less is not reported
    promising: float = 10.2
    likely: float = 13.3


DEFAULT_PARAMETERS = SearchParameters()
