"""Everyone's visits to a video or a still, in the form in which they are stored."""

import io
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np

from indexing.media.survey import Survey
from indexing.media.video import read_frame
from indexing.networks import appearance, detector
from indexing.networks.kinds import Kind
from indexing.tracking import following
from indexing.tracking.chunks import TrackerInput
from indexing.tracking.endings import Ending
from indexing.tracking.parameters import DEFAULT_PARAMETERS
from indexing.tracking.steps import STEP
from indexing.tracking.views import clear_views


class View(NamedTuple):
    frame: int
    box: np.ndarray
    vector: np.ndarray


class FoundVisit(NamedTuple):
    kind: Kind
    steps: np.ndarray  # of STEP
    before: Ending
    after: Ending
    views: list[View]  # the clearest first


def slices(survey: Survey) -> list[range]:
    """Consecutive runs of frames that cover the video, each a short job."""
    return TrackerInput(Path(), survey).chunks


def watch_slice(
    path: Path, survey: Survey, frames: range, on_progress: Callable[[float], None]
) -> bytes:
    footage = TrackerInput(path, survey)
    chunks = [
        footage.watch(footage.chunks.index(frames), DEFAULT_PARAMETERS, lambda: on_progress(0.5))
    ]
    arrays = {}
    for number, track in enumerate(following._tracks(footage, chunks, DEFAULT_PARAMETERS)):
        steps = np.array(list(zip(*track, strict=True)), STEP)
        views = steps[clear_views(track.boxes, track.clarity, 3)]
        vectors = [
            appearance.describe(read_frame(path, survey, frame), box[None], "person")[0]
            for frame, box in zip(views["frame"].tolist(), views["box"], strict=True)
        ]
        arrays |= {f"steps{number}": steps, f"views{number}": views, f"vectors{number}": vectors}
    file = io.BytesIO()
    np.savez(file, allow_pickle=False, **arrays)
    return file.getvalue()


def join_slices(survey: Survey, results: Iterable[bytes]) -> Iterator[FoundVisit]:
    """`results` are those of all the slices, in order."""
    for result in results:
        arrays = np.load(io.BytesIO(result))
        for number in range(len(arrays) // 3):
            at = arrays[f"views{number}"]
            views = list(map(View, at["frame"].tolist(), at["box"], arrays[f"vectors{number}"]))
            yield FoundVisit(
                Kind("person"), arrays[f"steps{number}"], Ending.LOST, Ending.LOST, views
            )


def visits_in_still(pixels: np.ndarray) -> list[FoundVisit]:
    """Each has one step and one view, at frame 0."""
    visits = []
    for row in detector.detect(pixels):
        kind, box = list(Kind)[int(row[5])], row[:4]
        if row[4] >= 0.8:
            steps = np.array([(0, 0, box, 1, row[4])], STEP)
            view = View(0, box, appearance.describe(pixels, box[None], kind.group)[0])
            visits.append(FoundVisit(kind, steps, Ending.VIDEO, Ending.VIDEO, [view]))
    return visits
