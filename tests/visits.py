"""Footage of one visit, and indexes of visits that a test makes up without the models."""

import numpy as np

from indexing.attributes.colour_names import COLOURS
from indexing.attributes.matching import pack_colours
from indexing.demo.backdrops import courtyard
from indexing.demo.figures import Walker
from indexing.demo.scenes import Scene, draw_frame
from indexing.footage.visits import start_visits
from indexing.jobs import leases
from indexing.models import VisitJob
from indexing.networks import appearance
from indexing.networks.kinds import Kind
from indexing.pipeline.visits import publish
from indexing.tracking.endings import Ending
from indexing.tracking.steps import STEP
from indexing.tracking.visits import FoundVisit, View
from tests.footage import RATE, write_frames

WALKER = Walker("anchor", (0, 4), (60, 240, 150), (420, 235, 150), coat="#c9962e")


def film_walker(path):
    scene = Scene(courtyard().reduce(2), (WALKER,), 4, RATE)
    return write_frames(path, (draw_frame(scene, frame)[0] for frame in range(4 * RATE)))


def walker_box(frame):
    x, feet, height = WALKER.place(frame / RATE)
    return [x - 0.185 * height, feet - height, 0.37 * height, height]


def found(boxes, kind=Kind.PERSON, rate=10, confidence=0.9, vector=None, wears=(), bag=0):
    """A visit from its box on each frame, with views in the middle and at either end.

    `wears` is the colour above and below, each a name or shares by name. Without it, it has none.
    """
    steps = np.array([(n, n / rate, box, confidence, 1) for n, box in boxes.items()], STEP)
    if vector is None:
        vector = np.ones(appearance.DIMENSIONS, appearance.DTYPE)
    shown = steps[list(dict.fromkeys([len(steps) // 2, 0, len(steps) - 1]))]
    views = [View(int(step["frame"]), step["box"], vector) for step in shown]
    parts = ({part: 1} if isinstance(part, str) else part for part in wears)
    shares = np.array([[part.get(name, 0) for name in COLOURS] for part in parts])
    return FoundVisit(kind, steps, Ending.EDGE, Ending.LOST, views, pack_colours([shares]), bag)


def plant_visits(video, visits):
    """Stores them as a worker would, and gives their rows in the same order."""
    index = start_visits(video)
    index.folder.mkdir(parents=True)
    publish(leases.claim(VisitJob, index.jobs.get().pk), index, visits)
    return list(index.visits.order_by("number"))
