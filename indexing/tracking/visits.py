"""Everyone's visits to a video or a still, in the form in which they are stored."""

from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np

from indexing.attributes.colours import colour_shares
from indexing.attributes.matching import bag_score, pack_colours
from indexing.media.crops import VIEW_MARGIN, encode_crop
from indexing.media.survey import Survey
from indexing.networks import appearance, store
from indexing.networks.kinds import Kind
from indexing.tracking.chunk_file import chunk_from_bytes, chunk_to_bytes
from indexing.tracking.chunks import CHUNK_SECONDS, TrackerInput, divide
from indexing.tracking.endings import Ending
from indexing.tracking.joining import join_chunks
from indexing.tracking.parameters import DEFAULT_PARAMETERS
from indexing.tracking.portraits import best_portraits, with_portraits
from indexing.tracking.scanning import detect_in_picture
from indexing.tracking.steps import STEP
from indexing.tracking.tracklets import PERSON, UNKNOWN
from indexing.tracking.trajectories import ending_of, finish
from indexing.tracking.verification import is_real

_LEAST_IN_STILL = 0.85  # score
_WATCHING = 0.9  # of a slice's work. The rest is its portraits.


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
    colours: bytes | None = None  # packed
    bag: float = 0
    picture: bytes = b""  # a JPEG of the first view, cut while its frame was at hand


def slices(survey: Survey) -> list[range]:
    """Consecutive runs of frames that cover the video, each a short job."""
    return divide(survey, CHUNK_SECONDS)


def watch_slice(
    path: Path, survey: Survey, frames: range, on_progress: Callable[[float], None]
) -> bytes:
    """What `join_slices` needs of these frames. `on_progress` may raise to stop the work."""
    footage = TrackerInput(path, survey)
    if not footage.uses_detector:
        raise store.ModelsUnavailable(store.missing())

    def reporter(start: float, end: float) -> Callable[[int], None]:
        return lambda frame: on_progress(start + (end - start) * frames.index(frame) / len(frames))

    chunk = footage.watch(frames, DEFAULT_PARAMETERS, reporter(0, _WATCHING))
    (start, end), reach = chunk.span, DEFAULT_PARAMETERS.longest_gap
    kept = [
        each
        for each in chunk.tracklets
        if is_real(each, DEFAULT_PARAMETERS) or min(each.start - start, end - each.end) < reach
    ]
    background = footage.scenery(frames).background
    kept = with_portraits(kept, path, survey, background, reporter(_WATCHING, 1))
    return chunk_to_bytes(chunk._replace(tracklets=kept))


def join_slices(survey: Survey, results: Iterable[bytes]) -> Iterator[FoundVisit]:
    """`results` are of consecutive slices. Visits come soon after they end, in no exact order."""
    for tracklet in join_chunks(map(chunk_from_bytes, results), DEFAULT_PARAMETERS):
        if is_real(tracklet, DEFAULT_PARAMETERS) and (portraits := best_portraits(tracklet)):
            track = finish(tracklet, survey.times, DEFAULT_PARAMETERS)
            yield FoundVisit(
                list(Kind)[PERSON if tracklet.kind == UNKNOWN else tracklet.kind],
                track.as_steps(),
                ending_of(track, 0, survey),
                ending_of(track, -1, survey),
                [View(int(each.frame), each.box, each.vector) for each in portraits],
                pack_colours([each.colours for each in portraits]),
                bag_score(tracklet.steps["bag"][tracklet.steps["verdict"] > 0]),
                bytes(portraits[0].picture),
            )


def visits_in_still(pixels: np.ndarray) -> list[FoundVisit]:
    """Each has one step and one view, at frame 0."""
    visits = []
    found = detect_in_picture(pixels)
    for row in found[found[:, 4] >= _LEAST_IN_STILL]:
        kind, box = list(Kind)[int(row[5])], row[:4]
        steps = np.array([(0, 0, box, 1, row[4])], STEP)
        view = View(0, box, appearance.describe(pixels, box[None], kind.group)[0])
        colours = pack_colours([colour_shares(pixels, box, kind.group)])
        seen = colours, bag_score(row[6:]), encode_crop(pixels, box, VIEW_MARGIN)
        visits.append(FoundVisit(kind, steps, Ending.VIDEO, Ending.VIDEO, [view], *seen))
    return visits
