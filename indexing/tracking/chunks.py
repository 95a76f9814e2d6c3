"""Watches a video a chunk at a time, in bounded memory, and gives everyone's tracklets."""

import math
import threading
from collections.abc import Callable, Iterator, Mapping
from functools import lru_cache, partial
from itertools import groupby, pairwise
from pathlib import Path

import numpy as np

from indexing.media.survey import Survey
from indexing.networks import store
from indexing.tracking.association import Associator
from indexing.tracking.background import camera_shift
from indexing.tracking.cutting import cut_in_doubt
from indexing.tracking.doubts import parted_at_edges, share_doubts
from indexing.tracking.fusion import by_both, by_motion
from indexing.tracking.joining import join
from indexing.tracking.parameters import TrackerParameters
from indexing.tracking.reading import Frame, read_frames
from indexing.tracking.scanning import Scanner
from indexing.tracking.scenery import Scenery, context_of, learn_scenery
from indexing.tracking.steps import FRAMES_PER_SECOND
from indexing.tracking.tracklets import PERSON, Chunk, observations
from indexing.tracking.verification import without_parts

Detections = Mapping[int, np.ndarray]  # by frame: rows of a box in display pixels, and a score

CHUNK_SECONDS = 60
_JOLT_SECONDS = 2  # a shorter movement of the camera is bridged like an occlusion
_TURNED = 0.05  # of the picture's width. A camera that sways shifts it less.
_NEAR_KEY = 0.1  # of a chunk's length


def divide(survey: Survey, seconds: float) -> list[range]:
    """Consecutive runs of frames that cover the video, of about that many seconds each."""
    # Pauses cost nothing to watch, so they do not count.
    elapsed = np.cumsum(np.diff(survey.times, prepend=0).clip(max=1))
    count = max(1, round(elapsed[-1] / seconds))
    if elapsed[-1] > seconds / 2:
        count += count % 2  # so that two cores finish together
    starts = np.searchsorted(elapsed, np.arange(count) * elapsed[-1] / count)
    # Decoding starts at a key frame, so a chunk starts at one if any is near.
    keys = survey.key_frames
    keys = keys[np.rint(np.interp(elapsed[starts], elapsed[keys], range(len(keys)))).astype(int)]
    is_near = abs(elapsed[starts] - elapsed[keys]) < _NEAR_KEY * elapsed[-1] / count
    edges = np.union1d(np.where(is_near, keys, starts), [survey.frame_count]).tolist()
    return [range(*pair) for pair in pairwise(edges)]


class TrackerInput:
    """A video, and where its boxes come from: `detections`, or else motion and the detector."""

    def __init__(self, path: Path, survey: Survey, detections: Detections | None = None) -> None:
        self.path, self.survey, self.detections = path, survey, detections
        self.uses_detector = detections is None and not store.missing()
        learn = partial(learn_scenery, path, survey, use_detector=self.uses_detector)
        self._scenery, self._lock = lru_cache(4)(learn), threading.Lock()

    def scenery(self, frames: range) -> Scenery:
        with self._lock:
            return self._scenery(context_of(self.survey, frames))

    def watch(
        self, frames: range, parameters: TrackerParameters, on_frame: Callable[[int], None]
    ) -> Chunk:
        """`on_frame` is given each frame's number, and may raise to stop the work."""
        scenery, span = self.scenery(frames), self.survey.span(frames)
        needs_background = self.detections is None and not self.uses_detector
        if needs_background and not scenery.background:
            return Chunk(span, [], np.zeros(2), [frames])
        associator = Associator(parameters, np.random.default_rng(frames.start))
        last, drift, moving, moved = None, np.zeros(2), {}, math.inf
        for frame, seen in self.observe(frames, scenery):
            on_frame(frame.number)
            moving[frame.number] = frame.foreground is None and needs_background
            if last and frame.foreground is None:
                shift = frame.scale * camera_shift(last.grey, frame.grey)
                seen["speed"] -= self.uses_detector * shift / (frame.time - last.time)
                drift = drift + shift
                if np.hypot(*drift) > _TURNED * self.survey.width:
                    moved = min(moved, frame.time)
            if not self.uses_detector:
                seen["verdict"], seen["kind"] = 1, PERSON  # there is nobody else to ask
            seen["drift"] = drift
            associator.update(frame, seen)
            last = frame
        tracklets = join(list(cut_in_doubt(associator.finish(), parameters)), parameters)
        tracklets = [part for each in tracklets for part in parted_at_edges(each, parameters)]
        share_doubts(tracklets, parameters)
        tracklets = [each.thinned() for each in without_parts(tracklets)]
        return Chunk(span, tracklets, drift, self._untracked(moving, frames), moved)

    def observe(self, frames: range, scenery: Scenery) -> Iterator[tuple[Frame, np.ndarray]]:
        """The frames that are looked at, each with its observations."""
        read = partial(read_frames, self.path, self.survey, frames, background=scenery.background)
        scanner = Scanner(scenery.is_clean)
        if self.detections is not None:
            for frame in read(None):
                rows = self.detections.get(frame.number, np.empty((0, 5)))
                yield frame, observations(rows[:, :4], rows[:, 4], PERSON)
        elif self.uses_detector:
            yield from by_both(read(FRAMES_PER_SECOND, is_quiet=scanner.is_quiet), scenery, scanner)
        else:
            for frame in read(FRAMES_PER_SECOND, is_quiet=scanner.is_quiet):
                yield frame, by_motion(frame, scenery)

    def _untracked(self, moving: dict[int, bool], frames: range) -> list[range]:
        runs = [list(run) for is_moving, run in groupby(moving, moving.get) if is_moving]
        after = dict(pairwise([*moving, frames.stop]))
        spans = (range(run[0], after[run[-1]]) for run in runs)
        return [each for each in spans if np.ptp(self.survey.span(each)) >= _JOLT_SECONDS]
