"""The paper's online tracker: frame by frame, it gives each detection to a track or starts one.

Where it is in doubt it lets a track end. A wrong link cannot be mended afterwards; a gap can.
"""

from collections import deque
from dataclasses import dataclass, field

import numpy as np
from scipy.optimize import linear_sum_assignment

from indexing.boxes import shared_areas
from indexing.tracking import appearance
from indexing.tracking.kalman import Motion, measure
from indexing.tracking.online_forest import OnlineForest
from indexing.tracking.parameters import TrackerParameters
from indexing.tracking.reading import Frame
from indexing.tracking.tracklets import OBSERVATION, UNKNOWN, Tracklet, are_compatible

_RECALLED = 30  # latest samples of each class, from which the forest is trained again
_MOST_CLASSES = 40  # training costs the square of this, so a denser crowd goes by motion
_LARGEST = 1 / 6  # of the picture: a larger thing has no room to travel its own size
_SPREAD = 0.1  # of a probability, spread over all classes, so that the forest never vetoes


@dataclass
class _Person:
    motion: Motion
    steps: list[np.ndarray]
    looks: list[np.ndarray]  # at each step
    taught: deque[np.ndarray]
    surroundings: np.ndarray
    kind: int = UNKNOWN  # as the detector last had it

    def add(self, step: np.ndarray, look: np.ndarray) -> None:
        self.steps.append(step)
        self.looks.append(look)
        if step["kind"] != UNKNOWN:
            self.kind = int(step["kind"])


@dataclass
class Associator:
    parameters: TrackerParameters
    rng: np.random.Generator
    _people: list[_Person] = field(default_factory=list)  # the forest's classes, before rejection
    _ended: list[Tracklet] = field(default_factory=list)
    _last_time: float = np.inf
    _forest: OnlineForest | None = None  # None when it must be trained again

    def update(self, frame: Frame, steps: np.ndarray) -> None:
        """`steps` are the frame's observations, whose other fields are filled in here."""
        # However slow the recorder, whoever was in the last frame is looked for in this one.
        self._retire(min(frame.time - self.parameters.patience, self._last_time))
        steps["waited"], self._last_time = max(frame.time - self._last_time, 0), frame.time
        if not len(steps):
            return
        _place_in(frame, steps)
        places, looks = measure(steps), appearance.describe(frame, steps["box"])
        motions = [person.motion.predicted(frame.time, self.parameters) for person in self._people]
        odds = self._odds(motions, places, looks)
        kinds = np.array([person.kind for person in self._people])
        odds[~are_compatible(kinds, steps["kind"])] = -np.inf
        pairs = _assign(odds)
        taught = []
        for number, (chosen, lead) in pairs.items():
            if lead < self.parameters.margin:
                continue
            person, step = self._people[number], steps[chosen]
            step["confidence"] = 1 / (1 + np.exp(-min(lead, odds[number, chosen])))
            person.motion = motions[number].corrected(places[chosen], self.parameters)
            person.add(step, looks[chosen])
            if step["covered"] < self.parameters.crowded:
                person.taught.append(looks[chosen])
                taught.append((chosen, number))
        if self._forest and taught:
            rows, labels = np.array(taught).T
            self._forest.learn(looks[rows], labels)
        taken = {chosen for chosen, _ in pairs.values()}
        for chosen, step in enumerate(steps):
            if chosen not in taken and step["score"] >= self.parameters.least_score:
                self._begin(frame, step, looks[chosen])

    def finish(self) -> list[Tracklet]:
        self._retire(np.inf)
        return self._ended

    def _begin(self, frame: Frame, step: np.ndarray, look: np.ndarray) -> None:
        own = deque([look, *appearance.positives(frame, step["box"])], _RECALLED)
        surroundings = appearance.negatives(frame, step["box"])
        person = _Person(Motion.begin(step, self.parameters), [], [], own, surroundings)
        person.add(step, look)
        self._people.append(person)
        self._forest = None

    def _odds(self, motions: list[Motion], places: np.ndarray, looks: np.ndarray) -> np.ndarray:
        """(people, detections): log odds by motion and appearance together."""
        odds = np.array([motion.odds(places, self.parameters) for motion in motions])
        odds = odds.reshape(len(motions), len(places)) + self.parameters.odds
        if not self.parameters.use_forest or not 0 < len(motions) <= _MOST_CLASSES:
            return odds
        if self._forest is None:
            classes = [np.array(person.taught) for person in self._people]
            rejection = np.concatenate([person.surroundings for person in self._people])
            self._forest = appearance.train([*classes, rejection], _RECALLED, self.rng)
        likeness = self._forest.predict(looks).T[:-1] * (len(motions) + 1)
        return odds + np.log(_SPREAD + (1 - _SPREAD) * likeness)

    def _retire(self, limit: float) -> None:
        for person in [each for each in self._people if each.motion.time < limit]:
            self._ended.append(
                Tracklet(
                    np.array(person.steps, OBSERVATION),
                    np.array(person.looks, np.float16),
                    person.surroundings,
                )
            )
            self._forest = None
        self._people = [each for each in self._people if each.motion.time >= limit]


def _place_in(frame: Frame, steps: np.ndarray) -> None:
    boxes = steps["box"]
    steps["frame"], steps["time"], steps["moving"] = frame.number, frame.time, frame.moving(boxes)
    steps["size"] = boxes[:, 2:].max(axis=1).clip(max=_LARGEST * min(frame.size))
    margins = np.minimum(boxes[:, :2], frame.size - boxes[:, :2] - boxes[:, 2:]).min(axis=1)
    steps["at_edge"] = margins < boxes[:, 2] / 2
    shared = shared_areas(boxes, boxes)
    np.fill_diagonal(shared, 0)
    # A vehicle neither hides nor is mistaken for someone whose feet are nearer than its wheels.
    feet = boxes[:, 1] + boxes[:, 3]
    shared *= are_compatible(steps["kind"], steps["kind"]) | (feet[:, None] < feet)
    inside = shared_areas(boxes, np.array([(0, 0, *frame.size)]))[:, 0]
    steps["covered"] = 1 - (inside - shared.max(axis=1)).clip(min=0) / boxes[:, 2:].prod(axis=1)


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
