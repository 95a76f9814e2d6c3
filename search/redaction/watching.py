"""Runs the tracker over a stretch, and keeps on every frame what the tracker itself would drop.

A track needs evidence, but a doubt is reason enough to hide someone.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from indexing.boxes import overlaps, shared_areas
from indexing.media.survey import Survey
from indexing.media.timing import sampled_frames
from indexing.tracking.chunks import CHUNK_SECONDS, TrackerInput, divide
from indexing.tracking.flow import flow_paths
from indexing.tracking.fusion import by_both
from indexing.tracking.joining import join_chunks
from indexing.tracking.parameters import DEFAULT_PARAMETERS
from indexing.tracking.reading import Frame
from indexing.tracking.scanning import DetectorPass, Scanner
from indexing.tracking.scenery import Scenery
from indexing.tracking.steps import FRAMES_PER_SECOND, UNSURE
from indexing.tracking.tracklets import PERSON, Tracklet, is_vehicle
from indexing.tracking.trajectories import finish
from indexing.tracking.verification import is_real
from search.redaction.novelty import novel_boxes
from search.redaction.plans import as_rows
from search.redaction.scans import scan_out_of_turn, scanned_frames

Scans = dict[int, np.ndarray]  # by frame: the detector's rows

LIKELY = 0.7  # the score from which a detection is taken for someone, not just a glimpse
_FOUND_AGAIN = 0.4  # overlap
_TRUST = 2  # in the detector, against that of the index, whose scans are few and small
_LEAST_SEEN = 3  # scans
_NEAR = 0.5  # seconds
_KNOWN = 0.5  # the share of a change that lies on those who were found, at which it is theirs


class Trail(NamedTuple):
    """A detection, carried forwards or backwards by optical flow. Its own row is the first."""

    rows: np.ndarray
    score: float
    kind: int


def trails_on(frame: int, found: np.ndarray) -> list[Trail]:
    """The detector's rows, carried nowhere."""
    return [Trail(np.array([[frame, *row[:4]]]), row[4], int(row[5])) for row in found]


class Evidence(NamedTuple):
    tracks: list[np.ndarray]  # of people
    trails: list[Trail]
    motion: np.ndarray  # rows of whatever differs from the background
    near: int = 0  # frames in which people hardly move
    unsure: Sequence[np.ndarray] = ()  # of each track, the frames where the tracker is in doubt


def watch(path: Path, survey: Survey, frames: range, on_frame: Callable[[int], None]) -> Evidence:
    """`on_frame` may raise to stop the work."""
    footage = _ScannedInput(path, survey)
    runs = (
        range(max(each.start, frames.start), min(each.stop, frames.stop))
        for each in divide(survey, CHUNK_SECONDS)
    )
    # One at a time, since the scans of each keep every core busy.
    chunks = (footage.watch(run, DEFAULT_PARAMETERS, on_frame) for run in runs if run)
    people = [
        finish(each, survey.times, DEFAULT_PARAMETERS)
        for each in join_chunks(chunks, DEFAULT_PARAMETERS)
        if _is_person(each, np.ptp(survey.span(frames)))
    ]
    tracks = [np.c_[each.frames, each.boxes] for each in people]
    trails = sorted(footage.trails, key=lambda each: each.rows[0].tolist())
    near = int(_NEAR * survey.frame_count / survey.duration)
    unsure = [each.frames[each.confidences < UNSURE] for each in people]
    return Evidence(tracks, trails, as_rows(footage.motion), near, unsure)


def _is_person(tracklet: Tracklet, stretch_seconds: float) -> bool:
    """The whole stretch may be shorter than a visit has to be."""
    is_plain = (tracklet.steps["verdict"] >= DEFAULT_PARAMETERS.sure).sum() >= _LEAST_SEEN
    is_plain &= tracklet.end - tracklet.start >= stretch_seconds / 2
    return (is_plain or is_real(tracklet, DEFAULT_PARAMETERS)) and not is_vehicle(tracklet.kind)


class _FinishedScans(Scanner):
    def __init__(self, is_clean: bool, scans: Scans) -> None:
        super().__init__(is_clean)
        self._scans = scans

    def scan(self, frame: Frame) -> DetectorPass | None:
        if frame.number not in self._scans:
            return None
        scan = self.note(frame, np.array([0.0, 0.0, *frame.size]), self._scans[frame.number])
        # Long shadows leave much motion unexplained, and boxes from motion would take them in.
        return scan._replace(explained=_TRUST * scan.explained)


class _ScannedInput(TrackerInput):
    def __init__(self, path: Path, survey: Survey) -> None:
        super().__init__(path, survey)
        self._scans: Scans = {}
        self.trails: list[Trail] = []
        self.motion: list[list[float]] = []

    def observe(self, frames: range, scenery: Scenery) -> Iterator[tuple[Frame, np.ndarray]]:
        every = self._noting(scanned_frames(self.path, self.survey, frames, scenery.background))
        sampled = sampled_frames(self.survey.times, FRAMES_PER_SECOND)
        tracked = (each for each in every if sampled[each.number] or each.number in self._scans)
        # With scans this frequent the detector tells people apart better than their outlines do.
        scenery = scenery._replace(perspective=None)
        return by_both(tracked, scenery, _FinishedScans(scenery.is_clean, self._scans))

    def _noting(self, frames: Iterable[tuple[Frame, np.ndarray | None]]) -> Iterator[Frame]:
        held: list[Frame] = []  # back to the scan before last
        for frame, found in frames:
            self._note_motion(frame, frame.blobs)
            held.append(frame)
            if found is not None:
                self._scans[frame.number] = found
                scanned = self._scanned(held)
                self._look_between(held[scanned[-2:][0] :])
                self.trails.extend(self._carried(held[::-1]))
                if len(scanned) == 3:
                    self.trails.extend(self._carried(held[scanned[0] :]))
                    del held[: scanned[1]]
            yield frame
        for at in self._scanned(held):
            self.trails.extend(self._carried(held[at:]))
        if held:
            self._look_between(held[self._scanned(held)[-1] :])  # the last frame may be lost

    def _note_motion(self, frame: Frame, boxes: np.ndarray) -> None:
        self.motion.extend([frame.number, *box] for box in boxes.tolist())

    def _look_between(self, frames: list[Frame]) -> None:
        """Someone may come and go between two scans. A frame that shows something new gets one."""
        ends = [frames[at] for at in self._scanned(frames)]
        found = np.concatenate([self._scans[each.number] for each in ends])
        known = found[(found[:, 5] == PERSON) & (found[:, 4] >= LIKELY), :4]
        for frame in (each for each in frames if each.number not in self._scans):
            novel = novel_boxes(frame, ends)
            novel = novel[
                shared_areas(novel, known).sum(axis=1) < _KNOWN * novel[:, 2:].prod(axis=1)
            ]
            if len(novel):
                self._note_motion(frame, novel)
                self.trails.extend(trails_on(frame.number, scan_out_of_turn(frame)))

    def _scanned(self, frames: list[Frame]) -> list[int]:
        return [at for at, each in enumerate(frames) if each.number in self._scans]

    def _carried(self, frames: list[Frame]) -> list[Trail]:
        """What was found in the first frame, up to the next scan or, if that misses it, beyond."""
        found, numbers = self._scans[frames[0].number], np.array([each.number for each in frames])
        end = [*self._scanned(frames), len(frames)][1]
        near = flow_paths(frames[: end + 1], found[:, :4])
        paths = list(near[:end].swapaxes(0, 1))
        if end < len(frames):
            again = overlaps(near[-1], self._scans[numbers[end]][:, :4]).max(axis=1, initial=0)
            missed = np.flatnonzero((again < _FOUND_AGAIN) & (found[:, 4] >= LIKELY))
            far = flow_paths(frames[end:], near[-1, missed]).swapaxes(0, 1)
            for at, path in zip(missed, far, strict=True):
                paths[at] = np.concatenate([paths[at], path])
        return [
            Trail(np.c_[numbers[: len(path)], path], row[4], int(row[5]))
            for path, row in zip(paths, found, strict=True)
        ]
