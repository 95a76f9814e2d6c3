"""Runs the detector over whole frames of a stretch, as often as its budget of pixels allows.

The index looks only where something moves. Whoever sits still must be hidden too.
"""

import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from pathlib import Path

import numpy as np

from indexing.batches import on_threads
from indexing.media.frames import Decoded, decode_frames
from indexing.media.survey import Survey
from indexing.media.timing import sampled_frames
from indexing.tracking.scanning import cost_of_picture, detect_in_picture

Scans = dict[int, np.ndarray]  # by frame: the detector's rows

_BUDGET = 3_500_000  # pixels for each second of footage
_MOST = 8.4  # scans a second: every third frame of 25
_LARGEST = 450_000  # input, in pixels
_MOST_THREADS = 8


def _scanned_frames(survey: Survey, frames: range) -> np.ndarray:
    """A mask of the video's frames. Both ends of the stretch are in it."""
    per_second = min(_BUDGET / cost_of_picture(survey.width, survey.height, _LARGEST), _MOST)
    wanted = np.zeros(survey.frame_count, bool)
    wanted[frames] = sampled_frames(survey.times, per_second)[frames]
    wanted[[frames[0], frames[-1]]] = True
    return wanted


def scan(path: Path, survey: Survey, frames: range, on_frame: Callable[[int], None]) -> Scans:
    """`on_frame` is given the number of each frame that is done, and may raise."""
    wanted = _scanned_frames(survey, frames)

    def detect(decoded: Decoded) -> tuple[int, np.ndarray]:
        assert decoded.picture is not None
        return decoded.frame, detect_in_picture(survey.display.pixels(decoded.picture), _LARGEST)

    scans, threads = {}, min(os.cpu_count() or 1, _MOST_THREADS)
    with closing(decode_frames(path, survey, frames, wanted)) as run:
        for frame, found in on_threads(detect, _due(run, wanted), threads):
            scans[frame] = found
            on_frame(frame)
    return scans


def _due(run: Iterable[Decoded], wanted: np.ndarray) -> Iterator[Decoded]:
    """The next frame that can be decoded stands in for one that cannot."""
    is_owed = False
    for decoded in run:
        is_owed |= wanted[decoded.frame]
        if is_owed and decoded.picture is not None:
            is_owed = False
            yield decoded
