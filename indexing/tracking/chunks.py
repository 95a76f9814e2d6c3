"""Watches a video a chunk at a time, in bounded memory, and gives everyone's tracklets."""

import math
import threading
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import lru_cache
from itertools import groupby, pairwise
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from indexing.engine.samples import Sample
from indexing.media.survey import Survey
from indexing.media.video import read_samples
from indexing.tracking.appearance import Picture
from indexing.tracking.association import Associator
from indexing.tracking.background import Background, camera_shift
from indexing.tracking.detection import Perspective, detect, learn_perspective
from indexing.tracking.joining import cut_at_meetings
from indexing.tracking.parameters import TrackerParameters
from indexing.tracking.tracklets import Tracklet, spread_out

Detections = Mapping[int, np.ndarray]  # by frame: rows of a box in display pixels, and a score

_MOST_PIXELS = 240_000  # larger frames are reduced by a whole factor
_PER_SECOND = 10.0  # frames that are looked at, without given detections
_SCENE_SECONDS = 20
_CONTEXT_SECONDS = 120  # from which a background is made, for the minute in its middle
_GLIMPSES = 31
_JOLT_SECONDS = 2  # a shorter movement of the camera is bridged like an occlusion


class Chunk(NamedTuple):
    tracklets: list[Tracklet]
    drift: np.ndarray  # from its first frame to its last
    untracked: list[range]  # frames in which the camera moves, if no detections were given


class TrackerInput:
    """A video to follow people in. Without `detections` they are found against the background."""

    def __init__(self, path: Path, survey: Survey, detections: Detections | None = None) -> None:
        self.path, self.survey, self.detections = path, survey, detections
        self.scale = math.ceil(math.sqrt(survey.width * survey.height / _MOST_PIXELS))
        count = max(1, round(survey.duration / _SCENE_SECONDS))
        starts = np.searchsorted(survey.times, np.arange(count) * survey.times[-1] / count)
        # Decoding starts at a key frame, so a chunk starts at one if any is near.
        key_times = survey.times[survey.key_frames]
        nearest = np.rint(np.interp(survey.times[starts], key_times, range(len(key_times))))
        keys = survey.key_frames[nearest.astype(int)]
        is_near = abs(survey.times[starts] - survey.times[keys]) < _SCENE_SECONDS
        edges = np.union1d(np.where(is_near, keys, starts), [survey.frame_count]).tolist()
        self.chunks = [range(*pair) for pair in pairwise(edges)]
        self._setting, self._lock = lru_cache(4)(self._make_setting), threading.Lock()

    def watch(
        self, number: int, parameters: TrackerParameters, on_frame: Callable[[], None]
    ) -> Chunk:
        frames, given, drift = self.chunks[number], self.detections, np.zeros(2)
        with self._lock:
            background, perspective = self._setting(self._context(frames))
        associator = Associator(parameters, np.random.default_rng(number))
        last, moving = None, {}
        for sample in self._read(frames, _PER_SECOND if given is None else None):
            on_frame()
            pixels = sample.pixels
            foreground = background.foreground(pixels) if background else None
            moving[sample.frame] = foreground is None and given is None
            if foreground is None:
                foreground = np.zeros(pixels.shape[:2], np.uint8)
                if given is not None and last is not None:
                    drift = drift + camera_shift(last, pixels)
            if given is None:
                found = detect(foreground, perspective)
            else:
                found = given.get(sample.frame, np.empty((0, 5))) / (*[self.scale] * 4, 1)
            associator.update(sample.frame, sample.time, Picture(pixels, foreground), found, drift)
            last = pixels
        if 2 * sum(moving.values()) > len(moving):  # then the background itself is a blur
            return Chunk([], drift, [frames])
        runs = [list(run) for is_moving, run in groupby(moving, moving.get) if is_moving]
        after = dict(pairwise([*moving, frames.stop]))
        spans = (range(run[0], after[run[-1]]) for run in runs)
        untracked = [each for each in spans if np.ptp(self.survey.span(each)) >= _JOLT_SECONDS]
        return Chunk(list(cut_at_meetings(associator.finish(), parameters)), drift, untracked)

    def _context(self, frames: range) -> range:
        """From well before to well after `frames`."""
        step = _CONTEXT_SECONDS / 2
        start = (sum(self.survey.span(frames)) / 2 // step - 0.5) * step
        start = max(min(start, self.survey.duration - _CONTEXT_SECONDS), 0)
        first, end = self.survey.times.searchsorted([start, start + _CONTEXT_SECONDS]).tolist()
        return range(first, end) or frames  # a recorder may have paused for all that time

    def _make_setting(self, context: range) -> tuple[Background | None, Perspective | None]:
        glimpses = self._glimpses(context)
        if not glimpses:
            return None, None
        background = Background(glimpses)
        masks = map(background.foreground, glimpses if self.detections is None else [])
        return background, learn_perspective(mask for mask in masks if mask is not None)

    def _glimpses(self, frames: range) -> list[np.ndarray]:
        keys, (start, end) = self.survey.key_frames, self.survey.span(frames)
        keys = keys[(frames.start <= keys) & (keys < frames.stop)]
        samples: Iterable[Sample] = self._read(frames, _GLIMPSES / max(end - start, 1))
        if len(keys) > _GLIMPSES / 3:  # each costs one frame's decoding
            chosen = spread_out(keys, _GLIMPSES).tolist()
            samples = (each for key in chosen for each in self._read(range(key, key + 1), None))
        return [sample.pixels for sample in samples]

    def _read(self, frames: range, per_second: float | None) -> Iterator[Sample]:
        """A damaged stretch is passed over, as an occlusion is."""
        width, height = self.survey.width // self.scale, self.survey.height // self.scale
        for sample in read_samples(self.path, self.survey, frames, per_second, lambda _lost: None):
            pixels = sample.pixels[: height * self.scale, : width * self.scale]
            if self.scale > 1:
                pixels = cv2.resize(pixels, (width, height), interpolation=cv2.INTER_AREA)
            yield Sample(sample.frame, sample.time, pixels)
