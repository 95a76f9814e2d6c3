"""Finds the visits in a slice of stills, and keeps them until the folder's last slice is done."""

import io
from collections.abc import Iterable, Iterator

import numpy as np

from indexing.attributes.matching import COLOUR_BYTES
from indexing.jobs.leases import Lease
from indexing.models import Video, VisitJob
from indexing.networks.kinds import Kind
from indexing.pipeline.stills import crashing_originals, read_stills
from indexing.tracking.endings import Ending
from indexing.tracking.steps import STEP
from indexing.tracking.visits import FoundVisit, View, visits_in_still


def watch_stills(lease: Lease[VisitJob], video: Video, frames: range) -> tuple[bytes, list[int]]:
    """Gives what `visits_of_stills` reads, and the frames that could not be read."""
    stills = list(video.stills.filter(frame__gte=frames.start, frame__lt=frames.stop, error=""))
    found, unread = [], set(frames)
    for sample in read_stills(stills, crashing_originals(lease, stills)):
        lease.report((sample.frame - frames.start) / len(frames))
        found += [(sample.frame, visit) for visit in visits_in_still(sample.pixels)]
        unread.remove(sample.frame)
    steps = np.array([visit.steps[0] for _, visit in found], STEP)
    steps["frame"], steps["time"] = [frame for frame, _ in found], 0
    kinds = np.array([visit.kind.value for _, visit in found], str)
    vectors = np.array([visit.views[0].vector for _, visit in found])
    colours = np.array([visit.colours for _, visit in found], f"V{COLOUR_BYTES}")
    bags = np.array([visit.bag for _, visit in found])
    pictures = np.array([visit.picture for _, visit in found], bytes)
    file = io.BytesIO()
    np.savez_compressed(file, steps, kinds, vectors, colours, bags, pictures)
    return file.getvalue(), sorted(unread)


def visits_of_stills(results: Iterable[bytes]) -> Iterator[FoundVisit]:
    for result in results:
        columns = np.load(io.BytesIO(result)).values()
        for step, kind, vector, colours, bag, picture in zip(*columns, strict=True):
            view = View(int(step["frame"]), step["box"], vector)
            rest = [view], bytes(colours), float(bag), bytes(picture)
            yield FoundVisit(Kind(kind), np.array([step]), Ending.VIDEO, Ending.VIDEO, *rest)
