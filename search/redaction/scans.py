"""Runs the detector over whole frames of a stretch, as often as its budget of pixels allows.

The index looks only where something moves. Whoever sits still must be hidden too.
"""

import os
from collections.abc import Iterable, Iterator
from contextlib import closing
from pathlib import Path

import numpy as np

from indexing.batches import on_threads
from indexing.media.frames import Decoded, decode_frames
from indexing.media.survey import Survey
from indexing.media.timing import sampled_frames
from indexing.tracking.background import Background
from indexing.tracking.reading import Frame
from indexing.tracking.scanning import cost_of_picture, detect_in_picture

_BUDGET = 3_500_000  # pixels for each second of footage
_MOST = 8.4  # scans a second: every third frame of 25
_LARGEST = 450_000  # input, in pixels
_MOST_THREADS = 8


def scanned_frames(
    path: Path, survey: Survey, frames: range, background: Background | None
) -> Iterator[tuple[Frame, np.ndarray | None]]:
    """Every frame that can be decoded, with the detector's rows if it was due a scan."""

    def prepare(turn: tuple[Decoded, bool]) -> tuple[Frame, np.ndarray | None]:
        decoded, is_due = turn
        assert decoded.picture is not None
        pixels, time = survey.display.pixels(decoded.picture), float(survey.times[decoded.frame])
        found = detect_in_picture(pixels, _LARGEST) if is_due else None
        return Frame.of(decoded.frame, time, pixels, background), found

    threads = min(os.cpu_count() or 1, _MOST_THREADS)
    with closing(decode_frames(path, survey, frames)) as run:
        yield from on_threads(prepare, _turns(run, _due(survey, frames)), threads)


def scan_out_of_turn(frame: Frame) -> np.ndarray:
    found = detect_in_picture(frame.detail, _LARGEST)
    found[:, :4] *= frame.detail_scale
    return found


def _due(survey: Survey, frames: range) -> np.ndarray:
    """A mask of the video's frames. Both ends of the stretch are in it."""
    per_second = min(_BUDGET / cost_of_picture(survey.width, survey.height, _LARGEST), _MOST)
    due = sampled_frames(survey.times, per_second)
    due[[frames[0], frames[-1]]] = True
    return due


def _turns(run: Iterable[Decoded], due: np.ndarray) -> Iterator[tuple[Decoded, bool]]:
    """The next frame that can be decoded is scanned in place of one that cannot."""
    is_owed = False
    for decoded in run:
        is_owed |= bool(due[decoded.frame])
        if decoded.picture is not None:
            yield decoded, is_owed
            is_owed = False
