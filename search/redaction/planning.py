"""Plans the redaction of a stretch of video or of one picture.

Without the models every function here raises ModelsUnavailable: motion alone would miss people.
"""

from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np

from indexing.media.survey import Survey
from indexing.networks import store
from indexing.tracking.scanning import detect_in_picture
from indexing.tracking.tracklets import PERSON
from search.redaction.obscuring import obscured
from search.redaction.people import people_in
from search.redaction.plans import Plan
from search.redaction.subject import Kept
from search.redaction.watching import LIKELY, Evidence, Trail, trails_on, watch


def plan_stretch(
    path: Path,
    survey: Survey,
    frames: range,
    kept: Kept,
    on_progress: Callable[[float], None] = lambda _share: None,
) -> Plan:
    """`on_progress` may raise to stop the work."""
    _require_models()
    evidence = watch(path, survey, frames, lambda at: on_progress(frames.index(at) / len(frames)))
    if len(frames) == 1:  # too few for a track
        evidence = evidence._replace(tracks=_sure_of(evidence.trails))
    size = survey.width, survey.height
    return Plan(frames, size, people_in(evidence, kept.within(frames, size)))


def plan_picture(pixels: np.ndarray, kept: Kept) -> Plan:
    """For the frame that `kept` names."""
    _require_models()
    trails = trails_on(kept.frame, detect_in_picture(pixels))
    frames, size = range(kept.frame, kept.frame + 1), (pixels.shape[1], pixels.shape[0])
    evidence = Evidence(_sure_of(trails), trails, np.empty((0, 5)))
    return Plan(frames, size, people_in(evidence, kept.within(frames, size)))


def redact_picture(pixels: np.ndarray, box: Sequence[float]) -> np.ndarray:
    return obscured(pixels, plan_picture(pixels, Kept.on_one_frame(0, box)), 0)


def _sure_of(trails: Sequence[Trail]) -> list[np.ndarray]:
    """On a single frame, each person who was found is a track of one step."""
    rows = [each.rows[0] for each in trails if each.kind == PERSON and each.score >= LIKELY]
    return list(np.unique(np.reshape(rows, (-1, 5)), axis=0)[:, None])


def _require_models() -> None:
    if reason := store.missing():
        raise store.ModelsUnavailable(f"Bystanders cannot be hidden. {reason}")
