"""Stores the visits that were found, as rows and as the file that searches rank."""

import uuid
from collections.abc import Iterable
from typing import TYPE_CHECKING

import numpy as np

from indexing.attributes.direction import directions_of
from indexing.batches import batches
from indexing.engine.segment import note_sound
from indexing.footage.visit_pictures import keep_picture
from indexing.jobs.leases import Lease
from indexing.models import Visit, VisitIndex, VisitJob, footprints
from indexing.networks.kinds import Kind
from indexing.storage import sha256_of, sync_folder
from indexing.tracking.packing import PackedSteps, pack_steps
from indexing.tracking.steps import track_confidence
from indexing.tracking.vector_file import VISIT, VisitVectors, save_vectors

if TYPE_CHECKING:
    from indexing.tracking.visits import FoundVisit

_ROWS_AT_ONCE = 100  # a worker of the lowest priority must not hold the database for long


def write_visits(lease: Lease[VisitJob], index: VisitIndex, found: Iterable["FoundVisit"]) -> None:
    """In short transactions, since none counts until the index is ready. The caller saves that."""
    for left_over in batches(list(index.visits.values_list("pk", flat=True))):
        with lease.writing():
            Visit.objects.filter(pk__in=left_over).delete()
    still_ids = dict(index.video.stills.values_list("frame", "pk"))
    vectors, counts, table, index.size = [], [], [], 0
    kinds: list[str] = list(Kind)

    def row_of(number: int, visit: "FoundVisit") -> Visit:
        row = visit_row(index, number, visit)
        row.still_id = still_ids.get(row.frame)
        if visit.picture:  # or a page of cards would wait for a seek for each
            keep_picture(index.video, row.views[0], visit.picture)
        vectors.append(np.array([view.vector for view in visit.views]))
        counts.append(len(visit.views))
        table.append((kinds.index(row.kind), row.first_frame, row.last_frame, row.start, row.end))
        index.size += len(row.packed_steps)
        return row

    for rows in batches((row_of(*each) for each in enumerate(found)), _ROWS_AT_ONCE):
        with lease.writing():
            Visit.objects.bulk_create(rows)
    owner = np.repeat(np.arange(len(counts), dtype="<i4"), counts)
    stacked = np.concatenate(vectors) if vectors else np.empty((0, 0), "<f2")
    index.visit_count = len(table)
    keep_vectors(index, VisitVectors(stacked, owner, np.array(table, VISIT)))


def keep_vectors(index: VisitIndex, vectors: VisitVectors) -> None:
    """The file is named by its hash, so a worker that has lost its lease cannot replace it."""
    path = index.folder / f".{uuid.uuid4().hex}.partial"
    save_vectors(vectors, path)
    index.sha256 = sha256_of(path)
    index.size += path.stat().st_size
    path.replace(index.vectors_path)
    note_sound(index.vectors_path, index.video.notes_folder)
    sync_folder(index.folder)
    sync_folder(index.folder.parent)


def visit_row(index: VisitIndex, number: int, visit: "FoundVisit") -> Visit:
    packed = pack_steps(visit.steps)
    steps = PackedSteps(packed).all()  # as they will be read
    (first_frame, start), (last_frame, end) = steps[["frame", "time"]][[0, -1]].tolist()
    views = [
        {"frame": int(view.frame), "box": np.array(view.box, float).round(1).tolist()}
        for view in visit.views
    ]
    feet = footprints(steps)
    (left, top), (right, bottom) = feet.min(axis=0).tolist(), feet.max(axis=0).tolist()
    return Visit(
        index=index,
        video_id=index.video_id,
        number=number,
        kind=visit.kind.value,
        first_frame=first_frame,
        last_frame=last_frame,
        start=start,
        end=end,
        **views[0],
        time=float(np.interp(visit.views[0].frame, steps["frame"], steps["time"])),
        views=views,
        before=visit.before.value,
        after=visit.after.value,
        confidence=track_confidence(steps),
        colours=visit.colours,
        bag=visit.bag,
        directions=" ".join(directions_of(steps["box"])),
        left=left,
        top=top,
        right=right,
        bottom=bottom,
        packed_steps=packed,
    )
