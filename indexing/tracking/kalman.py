"""A Kalman filter for a box that moves evenly, with x, y and size taken as independent."""

from typing import NamedTuple, Self

import numpy as np

from indexing.tracking.parameters import TrackerParameters
from indexing.tracking.tracklets import steadied


def measure(steps: np.ndarray) -> np.ndarray:
    """(..., 3): the centre and longer side of observations, as a fixed camera would see them."""
    boxes = steadied(steps["box"], steps["drift"])
    # A car that drives into the picture from below has no height at first, but all its width.
    size = boxes[..., 2:].max(axis=-1, keepdims=True)
    return np.concatenate([boxes[..., :2] + boxes[..., 2:] / 2, size], axis=-1)


class Motion(NamedTuple):
    time: float
    size: float  # as last seen. All noise grows with it, so near and far people fare alike.
    place: np.ndarray
    speed: np.ndarray
    place_variance: np.ndarray
    covariance: np.ndarray
    speed_variance: np.ndarray

    @classmethod
    def begin(cls, step: np.ndarray, parameters: TrackerParameters) -> Self:
        """At a first observation."""
        place = measure(step)
        jitter, spread = np.square(place[2] * np.array([parameters.jitter, parameters.first_speed]))
        speed = np.append(step["speed"], 0)
        return cls(float(step["time"]), place[2], place, speed, jitter, np.zeros(3), spread)

    def predicted(self, time: float, parameters: TrackerParameters) -> Self:
        step, swerve = time - self.time, np.square(np.multiply(self.size, parameters.swerve))
        covariance = self.covariance + step * self.speed_variance
        return self._replace(
            time=time,
            place=self.place + step * self.speed,
            place_variance=self.place_variance
            + step * (self.covariance + covariance)
            + swerve * abs(step) ** 3 / 3,
            covariance=covariance + swerve * step * abs(step) / 2,
            speed_variance=self.speed_variance + swerve * abs(step),
        )

    def corrected(self, place: np.ndarray, parameters: TrackerParameters) -> Self:
        spread, error = self._spread(parameters), place - self.place
        # A box of the wrong size is of part of the person, or of two, and is trusted less.
        slip = max(error[2] ** 2 / spread[2], 1) - 1
        spread = spread + slip * np.square(np.multiply(self.size, parameters.jitter)) * (
            0.2,
            1,
            1,
        )
        gain, speed_gain = self.place_variance / spread, self.covariance / spread
        moved = self.place + gain * error
        return self._replace(
            size=max(moved[2], 1),
            place=moved,
            speed=self.speed + speed_gain * error,
            place_variance=(1 - gain) * self.place_variance,
            covariance=(1 - gain) * self.covariance,
            speed_variance=self.speed_variance - speed_gain * self.covariance,
        )

    def odds(self, places: np.ndarray, parameters: TrackerParameters) -> np.ndarray:
        """The log density of detections at (count, 3) places, or -inf outside the gate."""
        spread = self._spread(parameters)
        squares = (places - self.place) ** 2 / spread
        density = _heavy_tailed(squares, 1).sum(axis=1) - np.log(spread / self.size**2).sum() / 2
        return np.where(squares.sum(axis=1) < parameters.gate, density, -np.inf)

    def agreement(self, other: Self, parameters: TrackerParameters) -> float:
        """The log density that `other`, at the same time, is the same person in place and speed."""
        apart, faster = other.place - self.place, other.speed - self.speed
        place = self._spread(parameters) + other.place_variance
        both, speed = self.covariance + other.covariance, self.speed_variance + other.speed_variance
        volume = place * speed - both**2
        squares = (apart**2 * speed - 2 * apart * faster * both + faster**2 * place) / volume
        anyone = (self.size * other.size * np.array(parameters.first_speed)) ** 2
        return float((_heavy_tailed(squares, 2) - np.log(volume / anyone) / 2).sum())

    def _spread(self, parameters: TrackerParameters) -> np.ndarray:
        return self.place_variance + np.square(np.multiply(self.size, parameters.jitter))


def _heavy_tailed(squares: np.ndarray, dimensions: int, freedom: int = 8) -> np.ndarray:
    """Student's log density, since detectors slip and people turn more often than Gauss allows."""
    return -(freedom + dimensions) / 2 * np.log1p(squares / freedom)
