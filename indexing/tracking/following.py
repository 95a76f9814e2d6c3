"""Tracks everyone in a video, or follows one person both ways from a box."""

import threading
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

import numpy as np

from indexing.boxes import Box
from indexing.engine.threads import as_they_come
from indexing.tracking.appearance import Picture, train
from indexing.tracking.background import Background
from indexing.tracking.chunks import Chunk, TrackerInput
from indexing.tracking.detection import detect
from indexing.tracking.endings import Ending
from indexing.tracking.joining import join
from indexing.tracking.parameters import DEFAULT_PARAMETERS, TrackerParameters
from indexing.tracking.tracklets import shared_areas
from indexing.tracking.trajectories import Trajectory, finish, is_person

# Why a track goes no farther: the video ends, the person reaches the edge of the picture, is lost
# inside it, the camera moves, or FARTHEST was reached.

FARTHEST = 600  # seconds each way
MOVING_CAMERA = (
    "The camera moves, or the picture changes too much, so people cannot be told from the "
    "background and cannot be followed well. Give a file of detections from a person detector."
)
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
    on_chunk: Callable[[], object] = lambda: None,
) -> Everyone:
    """Raises CannotFollow if the camera moves throughout and no detections were given."""
    chunks = []
    for chunk in _watch(footage, range(len(footage.chunks)), parameters, lambda: None):
        chunks.append(chunk)
        on_chunk()
    untracked: list[range] = []
    times = footage.survey.times
    for frames in (frames for chunk in chunks for frames in chunk.untracked):
        runs_on = untracked and times[frames.start] - times[untracked[-1].stop] < _NEAR
        untracked.append(range(untracked.pop().start if runs_on else frames.start, frames.stop))
    if untracked == [range(footage.survey.frame_count)]:
        raise CannotFollow(MOVING_CAMERA)
    return Everyone(_tracks(footage, chunks, parameters), untracked)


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
    reach = max(parameters.gaps)
    first = last = next(number for number, each in enumerate(footage.chunks) if frame in each)
    chunks: dict[int, Chunk] = {}
    start = end = now
    seen = 0

    def on_frame() -> None:
        nonlocal seen
        seen += 1
        on_progress(seen / (seen + 250))  # how far they go is not known until they are gone

    while True:
        since, until = survey.span(range(footage.chunks[first].start, footage.chunks[last].stop))
        first -= bool(first > 0 and max(start - reach, now - FARTHEST) < since)
        last += bool(last + 1 < len(footage.chunks) and min(end + reach, now + FARTHEST) > until)
        if not (new := [number for number in range(first, last + 1) if number not in chunks]):
            break
        chunks.update(zip(new, _watch(footage, new, parameters, on_frame), strict=True))
        watched = [chunks[number] for number in range(first, last + 1)]
        if _camera_moves(watched, frame):
            raise CannotFollow(MOVING_CAMERA)
        track = _under(_tracks(footage, watched, parameters), now, box)
        start, end = track.times[[0, -1]]
    return Followed(track, *(_ending(footage, watched, track, at, now) for at in (0, -1)))


def _watch(
    footage: TrackerInput,
    numbers: Iterable[int],
    parameters: TrackerParameters,
    on_frame: Callable[[], None],
) -> Iterable[Chunk]:
    abandoned = threading.Event()

    def go_on() -> None:
        if abandoned.is_set():
            raise CannotFollow
        on_frame()

    try:
        yield from as_they_come(lambda number: footage.watch(number, parameters, go_on), numbers)
    finally:
        abandoned.set()


def _tracks(
    footage: TrackerInput, chunks: Sequence[Chunk], parameters: TrackerParameters
) -> list[Trajectory]:
    tracklets, drift = [], np.zeros(2)
    for chunk in chunks:
        for tracklet in chunk.tracklets:
            tracklets.append(tracklet._replace(steps=tracklet.steps.copy()))
            tracklets[-1].steps["drift"] += drift
        drift = drift + chunk.drift
    joined = join(tracklets, parameters)
    times = footage.survey.times
    return [
        finish(each, times, footage.scale, parameters)
        for each in joined
        if is_person(each, parameters)
    ]


def _camera_moves(chunks: Sequence[Chunk], frame: int) -> bool:
    return any(frame in frames for chunk in chunks for frames in chunk.untracked)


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
            "Nobody was found under the box. Someone who stands still for about a minute becomes "
            "part of the background: try a frame in which they walk, and are clear of others."
        )
    return chosen


def _ending(
    footage: TrackerInput, chunks: Sequence[Chunk], track: Trajectory, at: int, now: float
) -> Ending:
    survey, time = footage.survey, track.times[at]
    beyond = np.searchsorted(survey.times, time + (_NEAR if at else -_NEAR))
    if not 0 < beyond < survey.frame_count:
        return Ending.VIDEO
    if _camera_moves(chunks, int(beyond)):
        return Ending.CAMERA
    x, y, width, height = track.boxes[at]
    if min(x, y, survey.width - x - width, survey.height - y - height) < width / 2:
        return Ending.EDGE
    return Ending.LIMIT if abs(time - now) >= FARTHEST - _NEAR else Ending.LOST


def warm_up() -> None:
    """Compile the kernels, or load them from the cache."""
    pixels = np.zeros((96, 96, 3), np.uint8)
    background = Background([pixels])
    pixels[30:70, 40:52] = 255
    foreground = background.foreground(pixels)
    assert foreground is not None
    looks = Picture(pixels, foreground).describe(detect(foreground, None)[:, :4])
    train([looks], 1, np.random.default_rng(0)).predict(looks)
