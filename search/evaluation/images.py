"""The pictures that the experiments search."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
import skimage.data
from PIL import Image, ImageDraw, ImageFont

from indexing.boxes import Box
from indexing.demo.footage import QUERY_FRAME, street_scene
from indexing.demo.scenes import draw_frame
from indexing.media.survey import survey_video
from indexing.media.video import read_frame

STREET_FRAMES = 256
_WIDTH, _HEIGHT = 320, 240
_WORD = "Text"
_SQUARE = 20


@dataclass(frozen=True)
class ExperimentImages:
    count: int
    frame: Callable[[int], np.ndarray]  # RGB, by number from 0
    query: tuple[np.ndarray, Box]
    truth: dict[int, Box] | None  # where the pattern is; None if nobody knows

    def frames(self) -> Iterator[np.ndarray]:
        return map(self.frame, range(self.count))


def _written(backdrop: np.ndarray, place: tuple[int, int]) -> tuple[np.ndarray, Box]:
    picture, font = Image.fromarray(backdrop), ImageFont.load_default(40)
    pen = ImageDraw.Draw(picture)
    pen.text(place, _WORD, "black", font, stroke_width=1)
    left, top, right, bottom = pen.textbbox(place, _WORD, font, stroke_width=1)
    return np.asarray(picture), (left, top, right - left, bottom - top)


def text_pictures(chequered: bool) -> ExperimentImages:
    """Ten pictures of one word, each in another place. The query is always on white."""
    white = np.full((_HEIGHT, _WIDTH, 3), 255, np.uint8)
    backdrop = white.copy()
    if chequered:
        backdrop[(np.indices((_HEIGHT, _WIDTH)) // _SQUARE).sum(axis=0) % 2 == 1] = 255, 0, 0
    places = np.random.default_rng(0).integers(10, (_WIDTH - 90, _HEIGHT - 55), (10, 2))
    pictures, boxes = zip(*(_written(backdrop, (x, y)) for x, y in places.tolist()), strict=True)
    query, (x, y, width, height) = _written(white, (100, 100))
    loose = x - 4, y - 4, width + 8, height + 8
    return ExperimentImages(
        len(pictures), pictures.__getitem__, (query, loose), dict(enumerate(boxes))
    )


def outside_pictures() -> tuple[np.ndarray, ...]:
    """In place of the paper's cartoons, which we may not ship."""
    return skimage.data.astronaut(), skimage.data.chelsea(), skimage.data.coffee()


def demo_street() -> ExperimentImages:
    """The demo's courtyard, and the fox on a bag."""
    draw = partial(draw_frame, street_scene())
    boxes = (box for frame in range(STREET_FRAMES) for box in draw(frame)[1])
    truth = {each.frame: each.box for each in boxes if each.emblem == "fox"}
    query = draw(QUERY_FRAME)[0], truth[QUERY_FRAME]
    return ExperimentImages(STREET_FRAMES, lambda frame: draw(frame)[0], query, truth)


def own_street(path: Path, frame: int, box: Box) -> ExperimentImages:
    """256 frames of a video, round the one on which the box is drawn."""
    survey = survey_video(path)
    query = read_frame(path, survey, frame), box
    count = min(survey.frame_count, STREET_FRAMES)
    first = min(max(frame - count // 2, 0), survey.frame_count - count)
    return ExperimentImages(
        count, lambda number: read_frame(path, survey, first + number), query, None
    )
