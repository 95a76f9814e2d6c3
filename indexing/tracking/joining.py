"""Joins tracklets across occlusions, with hindsight, in rounds of ever longer gaps."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import compress

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import min_weight_full_bipartite_matching

from indexing.boxes import shared_areas
from indexing.tracking.appearance import train
from indexing.tracking.kalman import Motion, measure
from indexing.tracking.parameters import TrackerParameters
from indexing.tracking.tracklets import OBSERVATION, Chunk, Tracklet, are_compatible, spread_out

_COURSE_STEPS = 25  # from which a tracklet's speed at either end is taken
_OVERLAP = 0.3  # seconds for which one person may have had two boxes
_HOPELESS = -6.0  # odds by motion that no appearance makes up for
_TAUGHT, _KEPT = 40, 120  # samples
_MOST_OTHERS = 12
_SPREAD = 0.05  # of a probability, spread over all classes, so that the forest never vetoes

Link = tuple[int, int]  # the earlier tracklet and the later


def join(tracklets: Sequence[Tracklet], parameters: TrackerParameters) -> list[Tracklet]:
    joined = list(tracklets)
    for longest in parameters.gaps if joined else ():
        joined.sort(key=lambda each: each.start)
        odds = dict(_by_motion(joined, longest, parameters))
        if parameters.use_forest:
            _add_appearance(odds, joined, parameters)
        joined = _chain(joined, odds)
    return joined


def join_chunks(chunks: Iterable[Chunk], parameters: TrackerParameters) -> Iterator[Tracklet]:
    """Carry tracks from chunk to chunk, holding only those that may yet go on."""
    held: list[Tracklet] = []
    drift, reach = np.zeros(2), max(parameters.gaps)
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
    reach, everyone = max(parameters.gaps), first + second
    is_near = [each.start - reach <= boundary <= each.end + reach for each in everyone]
    far = [each for each, near in zip(everyone, is_near, strict=True) if not near]
    return far + join(list(compress(everyone, is_near)), parameters)


def cut_at_meetings(
    tracklets: Sequence[Tracklet], parameters: TrackerParameters
) -> Iterator[Tracklet]:
    """Cut a tracklet where another vanishes into it or comes out of it.

    The one box there may have passed from one person to the other. Joining decides afresh.
    """
    ends = np.array(
        [each.steps[at] for each in tracklets if len(each.steps) > 1 for at in (0, -1)], OBSERVATION
    )
    is_last = np.arange(len(ends)) % 2
    for steps, looks, surroundings, _ in tracklets:
        during = (steps["time"][0] < ends["time"]) & (ends["time"] < steps["time"][-1])
        at = np.searchsorted(steps["frame"], ends["frame"][during] + is_last[during])
        own, other = steps["box"][at - 1 + is_last[during]], ends["box"][during]
        smaller = np.minimum(own[:, 2:].prod(axis=1), other[:, 2:].prod(axis=1))
        cuts = np.unique(at[shared_areas(own, other).diagonal() > parameters.touching * smaller])
        for part, seen in zip(np.split(steps, cuts), np.split(looks, cuts), strict=True):
            is_clear = part["covered"] <= max(parameters.crowded, part["covered"].min())
            yield Tracklet(part, spread_out(seen[is_clear], _KEPT), surroundings)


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
                if odds > _HOPELESS:
                    yield (first, second), odds


def _add_appearance(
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
            odds[link] += parameters.join_appearance * value / 2
    usual = cache(lambda number: np.median(tracklets[number].looks.astype(np.float32), axis=0))
    for first, second in odds:
        apart = np.sqrt(np.square(usual(first) - usual(second)).mean())
        odds[first, second] -= parameters.unlike * max(apart - parameters.alike, 0)


def _chain(tracklets: Sequence[Tracklet], odds: dict[Link, float]) -> list[Tracklet]:
    """Make the links that together are likeliest. Each is as sure as it outdoes its rivals."""
    rivalry = np.zeros((2, len(tracklets)))
    for (first, second), value in odds.items():
        rivalry[(0, 1), (first, second)] += np.exp(value)
    # Each tracklet has a column of its own too, which stands for not being carried on.
    count = len(tracklets)
    gains = {link: value for link, value in odds.items() if value > 0}
    gains |= {(number, count + number): 0 for number in range(count)}
    table = csr_array((1 + np.array(list(gains.values())), np.array(list(gains), np.int32).T))
    pairs = zip(*min_weight_full_bipartite_matching(table, maximize=True), strict=True)
    following = {first: second for first, second in pairs if second < count}
    preceding = set(following.values())
    chains = []
    for number, chain in enumerate(tracklets):
        if number not in preceding:
            while number in following:
                second = following[number]
                rivals = max(rivalry[0, number], rivalry[1, second])
                chain = _merged(
                    chain, tracklets[second], np.exp(odds[number, second]) / (1 + rivals)
                )
                number = second
            chains.append(chain)
    return chains


def _merged(earlier: Tracklet, later: Tracklet, confidence: float) -> Tracklet:
    added = later.steps[later.steps["time"] > earlier.end]
    added["confidence"][0], first = confidence, added["frame"][0]
    return Tracklet(
        np.concatenate([earlier.steps, added]),
        spread_out(np.concatenate([earlier.looks, later.looks]), _KEPT),
        spread_out(np.concatenate([earlier.surroundings, later.surroundings]), _TAUGHT),
        earlier.portraits + tuple(each for each in later.portraits if each.frame >= first),
    )
