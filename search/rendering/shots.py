"""What is to be shown of a sighting or a track: which frames, and where the subject is on them."""

import hashlib
from dataclasses import dataclass, field, replace

import numpy as np

from indexing.footage.frames import load_survey
from indexing.models import Video
from indexing.tracking.views import clear_views
from search.models import Track
from search.models.sightings import Appearance
from search.redaction.plans import as_rows, between_keys, boxes_on
from search.redaction.subject import Kept

MARGIN_SECONDS = 2


@dataclass(frozen=True, eq=False)
class Shot:
    video: Video
    frames: range
    frame: int  # the one that shows it best
    box: list[float]
    kept: Kept
    support: np.ndarray = field(default_factory=lambda: np.empty((0, 4)))  # for its heat map

    def box_at(self, frame: int) -> list[float] | None:
        return next(iter(boxes_on(self.kept.rows, frame).tolist()), None)

    def only(self, frame: int) -> "Shot":
        return replace(self, frames=range(frame, frame + 1), kept=replace(self.kept, frame=frame))

    @property
    def key(self) -> str:
        """The same for shots of one video that show the same."""
        video, kept = self.video, self.kept.within(self.frames)
        facts = video.revision, self.frames, self.frame, self.box, kept.is_followed
        return hashlib.sha256(repr(facts).encode() + kept.rows.tobytes()).hexdigest()[:32]


def shot_of(shown: Appearance | Track, frames: range | None = None) -> Shot:
    """By default a track is shown from end to end, and a sighting with a margin."""
    if isinstance(shown, Track):
        steps = shown.kept
        frames = frames or range(int(steps["frame"][0]), int(steps["frame"][-1]) + 1)
        inside = steps[np.isin(steps["frame"], frames)]
        inside = inside if len(inside) else steps
        best = inside[clear_views(inside["box"], inside["clarity"], 1)[0]]
        frame, rows = int(best["frame"]), as_rows(np.c_[steps["frame"], steps["box"]])
        kept = Kept(frame, rows, is_followed=False)
        return Shot(shown.video, frames, frame, best["box"].tolist(), kept)
    frame, box = shown.frame, list(shown.box)
    if shown.video.is_stills:
        frames, kept = range(frame, frame + 1), Kept.on_one_frame(frame, box)
    else:
        times = load_survey(shown.video).times
        span = times.searchsorted([shown.start - MARGIN_SECONDS, shown.end + MARGIN_SECONDS])
        frames = frames or range(min(int(span[0]), frame), max(int(span[1]), frame + 1))
        kept = Kept(frame, _along_path(shown, times))
    return Shot(shown.video, frames, frame, box, kept, shown.voting_patches)


def whole_picture(video: Video, frames: range) -> Shot:
    """These frames, with nobody as their subject."""
    return Shot(video, frames, frames.start, [], Kept(frames.start, as_rows([])))


def _along_path(shown: Appearance, times: np.ndarray) -> np.ndarray:
    """A row for every frame from the path's start to its end."""
    numbers = np.arange(len(times))
    keys = {round(np.interp(time, times, numbers)): box for time, *box in shown.path}
    keys[shown.frame] = shown.box
    rows = as_rows([[frame, *box] for frame, box in keys.items()])
    return between_keys(rows, range(min(keys), max(keys) + 1))
