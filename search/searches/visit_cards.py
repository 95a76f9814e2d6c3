"""Shows ranked visits as sightings, each within the times that the search wants."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from django.db.models import Q

from indexing.models import Visit, VisitIndex
from indexing.tracking.packing import PackedSteps, evenly
from indexing.tracking.steps import UNSURE
from search.coverage.source_plan import SourcePlan
from search.engine.sightings import RankedSighting
from search.recognition.agreement import patches

_PATH_ROWS = 120
_MOST_STEPS = 4096  # that are read of a visit that a filter may cut


@dataclass(frozen=True)
class RankedVisit(RankedSighting):
    visit: int  # its id
    views: list[list[float]]  # rows of a frame and a box


def visits_numbered(wanted: Iterable[tuple[VisitIndex, int]]) -> dict[tuple[int, int], Visit]:
    """By video and number."""
    numbers = defaultdict(list)
    for index, number in wanted:
        numbers[index.pk].append(number)
    each = [Q(index=index, number__in=own) for index, own in numbers.items()]
    rows = Visit.objects.filter(Q(*each, _connector=Q.OR)) if each else ()
    return {(visit.video_id, visit.number): visit for visit in rows}


def is_surely_shown(visit: Visit, frame: int) -> bool:
    """Whether its card shows whom it has on that frame. Past an unsure step, it may be another."""
    steps = PackedSteps(visit.packed_steps).spread(_MOST_STEPS)
    first, last = sorted([frame, visit.frame])
    between = steps[(first < steps["frame"]) & (steps["frame"] <= last)]
    return bool((between["confidence"] >= UNSURE).all())


def card_of(
    visit: Visit, source: SourcePlan, score: float, strength: str, shares: np.ndarray
) -> RankedVisit | None:
    """By its clearest view, so that every search shows it alike. None if none of it is wanted."""
    shown = {"frame": visit.frame, "time": visit.time, "box": visit.box}
    steps = PackedSteps(visit.packed_steps).spread(_MOST_STEPS if source.keep else _PATH_ROWS)
    views = visit.views
    if source.keep and not (wanted := source.keep(steps["frame"], steps["time"])).all():
        if not wanted.any():
            return None
        steps, views, shown = _wanted_part(steps, wanted, views)
    steps = steps[evenly(len(steps), _PATH_ROWS)]
    return RankedVisit(
        key=visit.video_id,
        **shown,
        start=steps["time"][0],
        end=steps["time"][-1],
        score=score,
        strength=strength,
        path=np.c_[steps["time"], steps["box"]],
        back_project=partial(patches, shares, shown["box"]),
        visit=visit.pk,
        views=[[view["frame"], *view["box"]] for view in views],
    )


def _wanted_part(
    steps: np.ndarray, wanted: np.ndarray, views: list[dict[str, Any]]
) -> tuple[np.ndarray, list[dict[str, Any]], dict[str, Any]]:
    """The unbroken run of wanted steps with the clearest view, its views, and what shows it."""
    breaks = np.flatnonzero(np.diff(wanted)) + 1
    runs = np.split(steps, breaks)[0 if wanted[0] else 1 :: 2]

    def views_in(run: np.ndarray) -> list[dict[str, Any]]:
        return [view for view in views if run["frame"][0] <= view["frame"] <= run["frame"][-1]]

    run = next((run for view in views for run in runs if view in views_in(run)), max(runs, key=len))
    clearest = run[run["clarity"].argmax()]
    own = views_in(run) or [{name: clearest[name].tolist() for name in ("frame", "box")}]
    time = float(np.interp(own[0]["frame"], run["frame"], run["time"]))
    return run, own, own[0] | {"time": time}
