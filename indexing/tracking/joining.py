"""Joins tracklets across occlusions, with hindsight, in rounds of ever longer gaps."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import compress

import numpy as np
from scipy.optimize import linear_sum_assignment

from indexing.tracking.appearance import train
from indexing.tracking.kalman import Motion, measure
from indexing.tracking.parameters import TrackerParameters
from indexing.tracking.tracklets import (
    KEPT_LOOKS,
    Chunk,
    Tracklet,
    are_compatible,
    difference,
    spread_out,
)

_COURSE_STEPS = 25  # from which a tracklet's speed at either end is taken
_OVERLAP = 0.3  # seconds for which one person may have had two boxes
_GONE = 0.25  # seconds unseen at the edge, after which someone has left
_HEADING_STEPS = 10  # over which the direction at either end is taken
_HOPELESS = -6.0  # odds by motion that no appearance makes up for
_UNLIKELY = -2.5  # odds by motion and colour that the forest does not make up for
_SAME_LOOK = 0.13  # the difference in colour up to which appearance vouches for a link
_UNVOUCHED = 0.88  # the confidence of any other, at most: unsure, after `caution`
_TAUGHT = 40  # samples
_MOST_CANDIDATES, _MOST_OTHERS = 5, 4  # classes
_SPREAD = 0.05  # of a probability, spread over all classes, so that the forest never vetoes

Link = tuple[int, int]  # the earlier tracklet and the later


def join(tracklets: Sequence[Tracklet], parameters: TrackerParameters) -> list[Tracklet]:
    joined = list(tracklets)
    for longest, least in parameters.rounds if joined else ():
        joined.sort(key=lambda each: each.start)
        odds = dict(_by_motion(joined, longest, parameters))
        if parameters.use_forest:
            odds = _shortlist(_with_colour(odds, joined, parameters))
            _add_forest(odds, joined, parameters)
        joined = _chain(joined, odds, least)
    return joined


def join_chunks(chunks: Iterable[Chunk], parameters: TrackerParameters) -> Iterator[Tracklet]:
    """Carry tracks from chunk to chunk, holding only those that may yet go on."""
    held: list[Tracklet] = []
    drift, reach = np.zeros(2), parameters.longest_gap
    for chunk in chunks:
        new = [each.shifted(drift) for each in chunk.tracklets]
        joined = join_across(held, new, chunk.span[0], parameters)
        held = [each for each in joined if each.end >= chunk.span[1] - reach]
        yield from (each for each in joined if each.end < chunk.span[1] - reach)
        drift = drift + chunk.drift
    yield from held


def join_across(
    first: list[Tracklet], second: list[Tracklet], boundary: float, parameters: TrackerParameters
) -> list[Tracklet]:
    """Both lists are joined already, so only those near the time between them are tried again."""
    if not first or not second:
        return first + second
    reach, everyone = parameters.longest_gap, first + second
    is_near = [each.start - reach <= boundary <= each.end + reach for each in everyone]
    far = [each for each, near in zip(everyone, is_near, strict=True) if not near]
    return far + join(list(compress(everyone, is_near)), parameters)


def _course(steps: np.ndarray, parameters: TrackerParameters) -> Motion:
    """The motion at the last of `steps`, which may run backwards."""
    steps = steps[-_COURSE_STEPS:]
    places, motion = measure(steps), Motion.begin(steps[0], parameters)
    for time, place in zip(steps["time"][1:], places[1:], strict=True):
        motion = motion.predicted(time, parameters).corrected(place, parameters)
    return motion


def _by_motion(
    tracklets: Sequence[Tracklet], longest: float, parameters: TrackerParameters
) -> Iterator[tuple[Link, float]]:
    course = cache(lambda number, way: _course(tracklets[number].steps[::way], parameters))
    starts = np.array([each.start for each in tracklets])
    kinds = np.array([each.kind for each in tracklets])
    may_link = are_compatible(kinds, kinds)
    for first, earlier in enumerate(tracklets):
        bounds = np.searchsorted(starts, [earlier.end - _OVERLAP, earlier.end + longest], "right")
        for second in range(*bounds):
            later = tracklets[second]
            if may_link[first, second] and later.start > earlier.start and later.end > earlier.end:
                arrival = course(first, 1).predicted(later.start, parameters)
                odds = (
                    parameters.join_motion * arrival.agreement(course(second, -1), parameters)
                    + parameters.join_odds
                )
                odds -= parameters.hiding * abs(later.start - earlier.end)
                if earlier.steps["at_edge"][-1] and later.steps["at_edge"][0]:
                    odds -= parameters.leaving * _has_left(earlier, later, parameters)
                if odds > _HOPELESS:
                    yield (first, second), odds


def _has_left(earlier: Tracklet, later: Tracklet, parameters: TrackerParameters) -> float:
    """For two that end and start at an edge: how surely one went out and another came in."""
    going, coming = (
        _velocity(earlier.steps[-_HEADING_STEPS:]),
        _velocity(later.steps[:_HEADING_STEPS]),
    )
    if going @ coming < -(parameters.walking**2):  # a box can linger until the next one comes
        return 1.0
    unseen = later.start - earlier.end - later.steps["waited"][0]
    return float(np.clip(unseen / _GONE, 0, 1))


def _velocity(steps: np.ndarray) -> np.ndarray:
    """In heights a second, from the first step to the last."""
    first, last = steps[[0, -1]]
    moved = (last["box"][:2] + last["box"][2:] / 2) - (first["box"][:2] + first["box"][2:] / 2)
    return moved / last["box"][3] / max(last["time"] - first["time"], 1e-3)


def _with_colour(
    odds: dict[Link, float], tracklets: Sequence[Tracklet], parameters: TrackerParameters
) -> dict[Link, float]:
    """A forest only chooses among its classes, so it takes a stranger for whoever was there before.

    The plain difference in colour does not. It also rules out links before a forest is grown.
    """
    usual = cache(lambda number: _usual_look(tracklets[number]))
    weighed = {}
    for (first, second), value in odds.items():
        apart = difference(usual(first), usual(second))
        if (value := value + parameters.colour * (parameters.alike - apart)) > _UNLIKELY:
            weighed[first, second] = value
    return weighed


def _usual_look(tracklet: Tracklet) -> np.ndarray:
    return np.median(tracklet.looks.astype(np.float32), axis=0)


def _shortlist(odds: dict[Link, float]) -> dict[Link, float]:
    """The best few links of each end, since a forest costs the square of its classes."""
    counts: Counter[tuple[int, int]] = Counter()
    kept = {}
    for link in sorted(odds, key=lambda each: -odds[each]):
        if all(counts[end] < _MOST_CANDIDATES for end in enumerate(link)):
            counts.update(enumerate(link))
            kept[link] = odds[link]
    return kept


def _add_forest(
    odds: dict[Link, float], tracklets: Sequence[Tracklet], parameters: TrackerParameters
) -> None:
    """Ask a forest which of its candidates a tracklet is, at its end and at its start.

    Those in view at that moment are surely someone else, and are classes too.
    """
    spans = np.array([(each.start, each.end) for each in tracklets])
    links = defaultdict(list)
    for link in odds:
        links[link[0], 1].append(link)
        links[link[1], 0].append(link)

    def likeness(asked: tuple[int, int]) -> np.ndarray:
        number, end = asked
        moment, candidates = spans[number, end], [link[end] for link in links[asked]]
        in_view = np.flatnonzero((spans[:, 0] <= moment) & (moment <= spans[:, 1])).tolist()
        others = [each for each in in_view if each not in (number, *candidates)]
        known = [tracklets[each] for each in candidates + others[:_MOST_OTHERS]]
        rejection = np.concatenate([each.surroundings for each in known])
        rng = np.random.default_rng(tracklets[number].steps["frame"][-end])
        forest = train([*(each.looks for each in known), rejection], _TAUGHT, rng)
        shares = forest.predict(tracklets[number].looks).mean(axis=0) * (len(known) + 1)
        return np.log(_SPREAD + (1 - _SPREAD) * shares[: len(candidates)])

    for own, values in zip(links.values(), map(likeness, links), strict=True):
        for link, value in zip(own, values, strict=True):
            odds[link] += parameters.forest * value / 2


def _chain(tracklets: Sequence[Tracklet], odds: dict[Link, float], least: float) -> list[Tracklet]:
    """Make the links that together are likeliest. Each is as sure as it outdoes its rivals.

    One that is less sure than `least` waits for a later round, when more will be known.
    """
    rivalry = np.zeros((2, len(tracklets)))
    for (first, second), value in odds.items():
        rivalry[(0, 1), (first, second)] += np.exp(value)
    sureness = {
        (first, second): np.exp(value) / (1 + max(rivalry[0, first], rivalry[1, second]))
        for (first, second), value in odds.items()
    }
    following = {a: b for a, b in _best_links(odds) if sureness[a, b] >= least}
    preceding = set(following.values())
    chains = []
    for number, chain in enumerate(tracklets):
        if number not in preceding:
            while number in following:
                second = following[number]
                chain = _merged(chain, tracklets[second], sureness[number, second])
                number = second
            chains.append(chain)
    return chains


def _best_links(odds: dict[Link, float]) -> list[Link]:
    gains = {link: value for link, value in odds.items() if value > 0}
    if not gains:
        return []
    (firsts, rows), (seconds, columns) = (
        np.unique(side, return_inverse=True) for side in zip(*gains, strict=True)
    )
    table = np.zeros((len(firsts), len(seconds)), np.float32)
    table[rows, columns] = list(gains.values())
    pairs = zip(*linear_sum_assignment(table, maximize=True), strict=True)
    return [(int(firsts[a]), int(seconds[b])) for a, b in pairs if table[a, b] > 0]


def _merged(earlier: Tracklet, later: Tracklet, confidence: float) -> Tracklet:
    if difference(_usual_look(earlier), _usual_look(later)) > _SAME_LOOK:
        confidence = min(confidence, _UNVOUCHED)  # its true rival may have been hidden throughout
    added = later.steps[later.steps["time"] > earlier.end]
    added["confidence"][0], first = confidence, added["frame"][0]
    return Tracklet(
        np.concatenate([earlier.steps, added]),
        spread_out(np.concatenate([earlier.looks, later.looks]), KEPT_LOOKS),
        spread_out(np.concatenate([earlier.surroundings, later.surroundings]), _TAUGHT),
        earlier.portraits + tuple(each for each in later.portraits if each.frame >= first),
    )
