"""The paper's online tracker: frame by frame, it gives each detection to a track or starts one.

Where it is in doubt it lets a track end. A wrong link cannot be mended afterwards; a gap can.
"""

from collections import deque
from dataclasses import dataclass, field

import numpy as np
from scipy.optimize import linear_sum_assignment

from indexing.tracking.appearance import Picture, train
from indexing.tracking.kalman import Motion, measure
from indexing.tracking.online_forest import OnlineForest
from indexing.tracking.parameters import TrackerParameters
from indexing.tracking.tracklets import STEP, Tracklet, shared_areas, steadied

_RECALLED = 30  # latest samples of each class, from which the forest is trained again
_MOST_CLASSES = 40  # training costs the square of this, so a denser crowd goes by motion
_UNKNOWN = 0.1  # of a probability, spread over all classes, so that the forest never vetoes


@dataclass
class _Person:
    motion: Motion
    steps: list[np.ndarray]
    looks: list[np.ndarray]  # at each step
    taught: deque[np.ndarray]
    surroundings: np.ndarray


@dataclass
class Associator:
    parameters: TrackerParameters
    rng: np.random.Generator
    _people: list[_Person] = field(default_factory=list)  # the forest's classes, before rejection
    _ended: list[Tracklet] = field(default_factory=list)
    _last_time: float = 0
    _forest: OnlineForest | None = None  # None when it must be trained again

    def update(
        self, frame: int, time: float, picture: Picture, detections: np.ndarray, drift: np.ndarray
    ) -> None:
        """`detections` are rows of a box and a score from 0 to 1."""
        # However slow the recorder, whoever was in the last frame is looked for in this one.
        self._retire(min(time - self.parameters.patience, self._last_time))
        self._last_time = time
        if not len(detections):
            return
        steps = _as_steps(frame, time, picture, detections, drift)
        places = measure(steadied(steps["box"], steps["drift"]))
        looks = picture.describe(steps["box"])
        motions = [person.motion.predicted(time, self.parameters) for person in self._people]
        odds = self._odds(motions, places, looks)
        pairs = _assign(odds)
        taught = []
        for number, (chosen, lead) in pairs.items():
            if lead < self.parameters.margin:
                continue
            person, step = self._people[number], steps[chosen]
            step["confidence"] = 1 / (1 + np.exp(-min(lead, odds[number, chosen])))
            person.motion = motions[number].corrected(places[chosen], self.parameters)
            person.steps.append(step)
            person.looks.append(looks[chosen])
            if step["covered"] < self.parameters.crowded:
                person.taught.append(looks[chosen])
                taught.append((chosen, number))
        if self._forest and taught:
            rows, labels = np.array(taught).T
            self._forest.learn(looks[rows], labels)
        taken = {chosen for chosen, _ in pairs.values()}
        for chosen, step in enumerate(steps):
            if chosen not in taken and step["score"] >= self.parameters.least_score:
                motion = Motion.begin(time, places[chosen], self.parameters)
                own = deque([looks[chosen], *picture.positives(step["box"])], _RECALLED)
                self._people.append(
                    _Person(motion, [step], [looks[chosen]], own, picture.negatives(step["box"]))
                )
                self._forest = None

    def finish(self) -> list[Tracklet]:
        self._retire(np.inf)
        return self._ended

    def _odds(self, motions: list[Motion], places: np.ndarray, looks: np.ndarray) -> np.ndarray:
        """(people, detections): log odds by motion and appearance together."""
        odds = np.array([motion.odds(places, self.parameters) for motion in motions])
        odds = odds.reshape(len(motions), len(places)) + self.parameters.odds
        if not self.parameters.use_forest or not 0 < len(motions) <= _MOST_CLASSES:
            return odds
        if self._forest is None:
            classes = [np.array(person.taught) for person in self._people]
            rejection = np.concatenate([person.surroundings for person in self._people])
            self._forest = train([*classes, rejection], _RECALLED, self.rng)
        likeness = self._forest.predict(looks).T[:-1] * (len(motions) + 1)
        return odds + np.log(_UNKNOWN + (1 - _UNKNOWN) * likeness)

    def _retire(self, limit: float) -> None:
        for person in [each for each in self._people if each.motion.time < limit]:
            self._ended.append(
                Tracklet(
                    np.array(person.steps, STEP),
                    np.array(person.looks, np.float16),
                    person.surroundings,
                )
            )
            self._forest = None
        self._people = [each for each in self._people if each.motion.time >= limit]


def _as_steps(
    frame: int, time: float, picture: Picture, detections: np.ndarray, drift: np.ndarray
) -> np.ndarray:
    steps, boxes = np.zeros(len(detections), STEP), detections[:, :4]
    steps["frame"], steps["time"], steps["box"], steps["drift"] = frame, time, boxes, drift
    steps["score"], steps["confidence"] = detections[:, 4], 1
    shared = shared_areas(boxes, boxes)
    np.fill_diagonal(shared, 0)
    inside = shared_areas(boxes, np.array([(0, 0, *picture.foreground.shape[::-1])]))[:, 0]
    steps["covered"] = 1 - (inside - shared.max(axis=1)).clip(min=0) / boxes[:, 2:].prod(axis=1)
    return steps


def _assign(odds: np.ndarray) -> dict[int, tuple[int, float]]:
    """For each matched person, the detection and the odds lost if it went to another person."""
    gains = odds.clip(min=0)
    rows, columns = linear_sum_assignment(gains, maximize=True)
    held = np.zeros(len(gains))
    held[rows] = gains[rows, columns]
    pairs = {}
    for row, column in zip(rows.tolist(), columns.tolist(), strict=True):
        if gains[row, column] > 0:
            swapped = gains[:, column] - held
            swapped[rows] += gains[row, columns]
            swapped[(gains[:, column] == 0) | (np.arange(len(gains)) == row)] = -np.inf
            pairs[row] = column, float(gains[row, column] - swapped.max())
    return pairs
