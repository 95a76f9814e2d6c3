"""Frames, crops, heat maps and clips of a shot, with bystanders hidden or as they were filmed."""

import hashlib
import json
from collections.abc import Callable, Generator
from contextlib import closing
from functools import cached_property
from pathlib import Path

import numpy as np

from indexing.atomic_write import atomic_write
from indexing.footage.frames import frame_pixels, load_survey
from indexing.media import viewing
from indexing.media.crops import encode_crop
from indexing.media.pictures import encode_picture
from indexing.storage import cached, locked
from search.engine.heat_maps import render_heat_map
from search.pictures import CROP_MARGIN
from search.redaction.films import shown_frames, write_film
from search.redaction.obscuring import obscured
from search.redaction.plans import VERSION, Plan
from search.rendering.shots import Shot

Mark = Callable[[int, np.ndarray], np.ndarray]

_LOCKS = 64


def plan_for(shot: Shot, on_progress: Callable[[float], None] = lambda _share: None) -> Plan:
    """It may take twice the shot's length. Raises ModelsUnavailable rather than hide too little."""

    def make() -> bytes:
        from search.redaction import planning  # the web server loads the tracker only if it must

        video = shot.video
        if video.is_stills:
            plan = planning.plan_picture(frame_pixels(video, shot.frame), shot.kept)
        else:
            survey = load_survey(video)
            plan = planning.plan_stretch(
                video.original, survey, shot.frames, shot.kept, on_progress
            )
        return json.dumps(plan.as_json()).encode()

    path = shot.video.cache_folder / f"plan-{VERSION}-{shot.key}.json"
    if not path.exists():
        # A page asks for several pictures of one frame at once. A long plan holds none of them up.
        with locked(f"plans-{len(shot.frames) > 1}-{int(shot.key, 16) % _LOCKS}"):
            cached(path, make)
    return Plan.from_json(json.loads(path.read_bytes()))


class Renderer:
    """A `plan` is one that a member has reviewed. Without it, each frame or clip is planned."""

    def __init__(self, shot: Shot, redacted: bool, plan: Plan | None = None) -> None:
        self.shot, self.redacted, self._reviewed = shot, redacted, plan

    def pixels(self, frame: int | None = None) -> np.ndarray:
        frame = self.shot.frame if frame is None else frame
        pixels = frame_pixels(self.shot.video, frame)
        if not self.redacted:
            return pixels
        return obscured(pixels, self._reviewed or plan_for(self.shot.only(frame)), frame)

    def frames(self) -> Generator[tuple[int, np.ndarray], None, None]:
        """Each of the shot's frames and its pixels. One that is lost is black."""
        shot, video = self.shot, self.shot.video
        if video.is_stills:
            yield shot.frame, self.pixels()
        else:
            plan = (self._reviewed or plan_for(shot)) if self.redacted else None
            yield from shown_frames(video.original, load_survey(video), shot.frames, plan)

    def write_clip(self, target: Path, mark: Mark | None = None) -> None:
        """An H.264 MP4 without sound. `mark` draws on each frame, once that is redacted."""
        video, frames = self.shot.video, self.shot.frames
        survey = load_survey(video)
        if not self.redacted and not mark:
            viewing.write_clip(video.original, survey, frames, target)
            return
        with closing(self.frames()) as run:
            pictures = (mark(frame, pixels) if mark else pixels for frame, pixels in run)
            write_film(pictures, survey, frames, viewing.clip_size(survey), target)

    def picture(self) -> Path:
        return cached(self._path("frame.jpg"), lambda: encode_picture(self.pixels(), "jpeg"))

    def lossless_picture(self) -> Path:
        return cached(self._path("frame.png"), lambda: encode_picture(self.pixels(), "png"))

    def crop(self) -> Path:
        box = self.shot.box
        return cached(self._path("crop.jpg"), lambda: encode_crop(self.pixels(), box, CROP_MARGIN))

    def heat_map(self) -> Path:
        if not len(support := self.shot.support):  # a box that was drawn, and not found
            return self.picture()
        return cached(
            self._path(f"heat-{hashlib.sha256(support.tobytes()).hexdigest()[:16]}.jpg"),
            lambda: encode_picture(render_heat_map(self.pixels(), support), "jpeg"),
        )

    def clip(self) -> Path:
        if not (path := self._path("clip.mp4")).exists():
            with atomic_write(path) as partial:
                self.write_clip(partial)
        return path

    def _path(self, name: str) -> Path:
        return self.shot.video.cache_folder / f"{self._audience}-{self.shot.key}-{name}"

    @cached_property
    def _audience(self) -> str:
        """What was made for one audience is never served to another."""
        if not self.redacted:
            return "plain"
        plan = json.dumps([VERSION, self._reviewed and self._reviewed.as_json()])
        return f"redacted-{hashlib.sha256(plan.encode()).hexdigest()[:16]}"
