"""Runs one profile on one experiment's pictures, and judges it as the paper does."""

import tempfile
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from indexing.boxes import Box
from indexing.engine.profiles import Profile
from indexing.engine.samples import Sample
from indexing.engine.segment import save_segment
from indexing.engine.training import train_segments
from search.engine.heat_maps import render_heat_map
from search.engine.query import prepare_query
from search.engine.searching import Target, search
from search.engine.sightings import RankedSighting
from search.evaluation.images import ExperimentImages

_PANELS, _PANELS_ACROSS, _PANEL_WIDTH = 10, 5, 400
_BORDERS = {True: (40, 200, 70), False: (230, 50, 50), None: (110, 110, 110)}


@dataclass(frozen=True)
class Trial:
    footage: ExperimentImages
    hottest: dict[int, RankedSighting]  # by frame

    def is_right(self, frame: int) -> bool | None:
        """Whether the frame's hottest spot is on the pattern. None if nobody knows."""
        truth, hit = self.footage.truth, self.hottest.get(frame)
        if truth is None:
            return None
        if hit is None or frame not in truth:
            return False
        x, y, width, height = hit.box
        return bool(_touching(np.array([[x + width / 2, y + height / 2, 0]]), truth[frame])[0])

    @property
    def found(self) -> int:
        return sum(bool(self.is_right(frame)) for frame in self.hottest)

    @property
    def false_hot_spots(self) -> int:
        """Frames whose hottest spot is wrong, and as hot as the faintest right one."""
        right = [hit.score for frame, hit in self.hottest.items() if self.is_right(frame)]
        wrong = [hit.score for frame, hit in self.hottest.items() if not self.is_right(frame)]
        return sum(score >= min(right, default=0) for score in wrong)

    @property
    def background_share(self) -> float:
        """Of the heat in frames that show the pattern, on patches that do not touch it."""
        away = total = 0.0
        for frame, box in (self.footage.truth or {}).items():
            if hit := self.hottest.get(frame):
                away += hit.support[~_touching(hit.support, box), 3].sum()
                total += hit.support[:, 3].sum()
        return float(away / total) if total else 0.0

    def figure(self) -> np.ndarray:
        """Heat maps of ten frames, bordered green if right and red if wrong."""
        frames = sorted(self.footage.truth or range(self.footage.count))
        panels = []
        for at in np.linspace(0, len(frames) - 1, _PANELS).round().astype(int):
            frame = frames[at]
            hit = self.hottest.get(frame)
            heat = render_heat_map(
                self.footage.frame(frame), hit.support if hit else np.empty((0, 4))
            )
            size = _PANEL_WIDTH, max(1, _PANEL_WIDTH * heat.shape[0] // heat.shape[1])
            panel = cv2.resize(heat, size, interpolation=cv2.INTER_AREA)
            border = _BORDERS[self.is_right(frame)]
            panels.append(cv2.copyMakeBorder(panel, 3, 3, 3, 3, cv2.BORDER_CONSTANT, value=border))
        rows = range(0, _PANELS, _PANELS_ACROSS)
        return np.vstack([np.hstack(panels[row : row + _PANELS_ACROSS]) for row in rows])


def _touching(patches: np.ndarray, box: Box) -> np.ndarray:
    """Which squares, given as centre x, centre y and side, meet the box."""
    corner, sides = np.array(box[:2]), np.array(box[2:])
    return (abs(patches[:, :2] - corner - sides / 2) <= (sides + patches[:, 2:3]) / 2).all(axis=1)


def run_trial(footage: ExperimentImages, profile: Profile) -> Trial:
    """The frames are indexed as stills, so that each gives an answer of its own."""
    query = prepare_query(*footage.query, profile)
    samples = (Sample(number, 0, pixels) for number, pixels in enumerate(footage.frames()))
    with tempfile.TemporaryDirectory() as folder:
        paths = []
        for number, segment in enumerate(train_segments(samples, profile, stills=True)):
            paths.append(Path(folder) / str(number))
            save_segment(segment, paths[-1])
        *_, final = search(query, [Target(0, paths)], limit=20 * footage.count)
    return Trial(footage, {hit.frame: hit for hit in reversed(final.sightings)})
