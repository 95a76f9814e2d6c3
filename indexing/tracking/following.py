"""Tracks everyone in a video, or follows one person both ways from a box."""

import threading
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

import numpy as np

from indexing.boxes import Box, shared_areas
from indexing.engine.threads import as_they_come
from indexing.tracking import appearance
from indexing.tracking.background import Background
from indexing.tracking.chunks import CHUNK_SECONDS, TrackerInput, divide
from indexing.tracking.endings import Ending
from indexing.tracking.figures import Perspective, find_figures
from indexing.tracking.joining import join_across, join_chunks
from indexing.tracking.parameters import DEFAULT_PARAMETERS, TrackerParameters
from indexing.tracking.reading import Frame
from indexing.tracking.steps import FARTHEST
from indexing.tracking.tracklets import Chunk, Tracklet, is_vehicle
from indexing.tracking.trajectories import Trajectory, ending_of, finish
from indexing.tracking.verification import is_real

MOVING_CAMERA = (
    "The camera moves, or the picture changes too much, so people cannot be told from the "
    "background and cannot be followed well. Install the models with “houghsite fetch_models”, "
    "or give a file of detections from a person detector."
)
_FOLLOWED_SECONDS = 20  # in a chunk: few, since most people are soon gone
_NEAR = 0.5  # seconds from the box's frame, within which the person must have been placed
_ON_PERSON = 0.4  # the share of the smaller of the box and the person's that they have in common


class CannotFollow(Exception):
    """The message is for the user."""


class Everyone(NamedTuple):
    tracks: list[Trajectory]  # in order of appearance
    untracked: list[range]  # frames in which the camera moves


class Followed(NamedTuple):
    track: Trajectory
    before: Ending
    after: Ending


def track_everyone(
    footage: TrackerInput,
    parameters: TrackerParameters = DEFAULT_PARAMETERS,
    on_chunk: Callable[[range], object] = lambda _frames: None,
) -> Everyone:
    """People only. Raises CannotFollow if motion is all there is, and the camera always moves."""
    chunks, runs = [], divide(footage.survey, CHUNK_SECONDS)
    watched = watch_runs(footage, runs, parameters, lambda _frame: None)
    for frames, chunk in zip(runs, watched, strict=True):
        chunks.append(chunk)
        on_chunk(frames)
    untracked: list[range] = []
    times = footage.survey.times
    for frames in (frames for chunk in chunks for frames in chunk.untracked):
        runs_on = untracked and times[frames.start] - times[untracked[-1].stop] < _NEAR
        untracked.append(range(untracked.pop().start if runs_on else frames.start, frames.stop))
    if untracked == [range(footage.survey.frame_count)]:
        raise CannotFollow(MOVING_CAMERA)
    joined = sorted(join_chunks(chunks, parameters), key=lambda each: each.start)
    people = [each for each in joined if is_real(each, parameters) and not is_vehicle(each.kind)]
    return Everyone([finish(each, times, parameters) for each in people], untracked)


def follow(
    footage: TrackerInput,
    frame: int,
    box: Box,
    on_progress: Callable[[float], None] = lambda _share: None,
    parameters: TrackerParameters = DEFAULT_PARAMETERS,
) -> Followed:
    """The track of whoever is under `box`, which may be of all of them or of a badge they wear.

    Only as much of the video is read as the track needs. `on_progress` may raise to stop the work.
    """
    survey, now = footage.survey, footage.survey.times[frame]
    runs, reach = divide(survey, _FOLLOWED_SECONDS), parameters.longest_gap
    seen = 0

    def on_frame(_frame: int) -> None:
        nonlocal seen
        seen += 1
        on_progress(seen / (seen + 250))  # how far they go is not known until they are gone

    watched = _Watched(parameters)
    first = next(number for number, each in enumerate(runs) if frame in each)
    end = first + 1
    wanted, since, until = [first], now, now
    while True:
        if first > 0 and max(since - reach, now - FARTHEST) < survey.span(runs[first])[0]:
            first -= 1
            wanted.append(first)
        if end < len(runs) and min(until + reach, now + FARTHEST) > survey.span(runs[end - 1])[1]:
            wanted.append(end)
            end += 1
        if not wanted:
            break
        for chunk in watch_runs(footage, [runs[number] for number in wanted], parameters, on_frame):
            watched.add(chunk)
        if any(frame in frames for frames in watched.untracked):
            raise CannotFollow(MOVING_CAMERA)
        track = _under(watched.tracks_at(now, survey.times), now, box)
        wanted, (since, until) = [], track.times[[0, -1]]

    def ending(at: int) -> Ending:
        reason = ending_of(track, at, survey, watched.untracked)
        is_far = abs(track.times[at] - now) >= FARTHEST - _NEAR
        return Ending.LIMIT if is_far and reason is Ending.LOST else reason

    return Followed(track, ending(0), ending(-1))


class _Watched:
    """Consecutive chunks, which grow in number at either end. Each is joined on once."""

    def __init__(self, parameters: TrackerParameters) -> None:
        self.untracked: list[range] = []
        self._parameters = parameters
        self._tracklets: list[Tracklet] = []
        self._start = -np.inf
        self._drifts = np.zeros((2, 2))  # at the start and at the end

    def add(self, chunk: Chunk) -> None:
        is_earlier = chunk.span[0] < self._start
        if is_earlier:
            self._drifts[0] -= chunk.drift
        new = [each.shifted(self._drifts[int(not is_earlier)]) for each in chunk.tracklets]
        if is_earlier or self._start < 0:
            self._start = chunk.span[0]
        if not is_earlier:
            self._drifts[1] += chunk.drift
        self._tracklets = join_across(
            self._tracklets, new, chunk.span[is_earlier], self._parameters
        )
        self.untracked += chunk.untracked

    def tracks_at(self, time: float, frame_times: np.ndarray) -> list[Trajectory]:
        return [
            finish(each, frame_times, self._parameters)
            for each in self._tracklets
            if each.start - _NEAR <= time <= each.end + _NEAR and is_real(each, self._parameters)
        ]


def watch_runs(
    footage: TrackerInput,
    runs: Iterable[range],
    parameters: TrackerParameters,
    on_frame: Callable[[int], None],
) -> Iterable[Chunk]:
    """Several at once. `on_frame` is called on their threads, and may raise to stop them all."""
    abandoned = threading.Event()

    def go_on(frame: int) -> None:
        if abandoned.is_set():
            raise CannotFollow
        on_frame(frame)

    try:
        yield from as_they_come(lambda frames: footage.watch(frames, parameters, go_on), runs)
    finally:
        abandoned.set()


def _under(tracks: Sequence[Trajectory], time: float, box: Box) -> Trajectory:
    best, chosen = 0.0, None
    for track in tracks:
        at = abs(track.times - time).argmin()
        own, away = track.boxes[at], abs(track.times[at] - time)
        shared = shared_areas(own[None], np.array([box]))[0, 0]
        areas = own[2] * own[3], box[2] * box[3]
        if away <= _NEAR and shared >= _ON_PERSON * min(areas):
            # A badge lies wholly inside the boxes of two who overlap. It is on the nearer one.
            nearness = (own[1] + own[3]) / (box[1] + box[3] + own[3])
            fit = shared / min(areas) + 2 * shared / (sum(areas) - shared) + nearness - away
            if fit > best:
                best, chosen = fit, track
    if chosen is None:
        raise CannotFollow(
            "Nobody was found under the box. Try a frame in which they walk, and are clear of "
            "others."
        )
    return chosen


def warm_up() -> None:
    """Compile the kernels, or load them from the cache."""
    pixels = np.zeros((96, 96, 3), np.uint8)
    background = Background([pixels])
    pixels[30:70, 40:52] = 255
    frame = Frame.of(0, 0, pixels, background)
    assert frame.foreground is not None
    looks = appearance.describe(
        frame, find_figures(frame.foreground, Perspective(0.0, 40.0))[:, :4]
    )
    appearance.train([looks], 1, np.random.default_rng(0)).predict(looks)
