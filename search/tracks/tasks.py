"""The work of a track, which runs on the tracking queue."""

import numpy as np

from indexing.footage.frames import load_survey
from indexing.footage.surveys import require_original
from indexing.jobs import leases
from indexing.jobs.leases import Lease
from indexing.tracking.chunks import TrackerInput
from indexing.tracking.following import MOVING_CAMERA, CannotFollow, follow
from search.models import STEP, GivenDetections, Track
from search.tracks.pictures import prepare_pictures


def run_job(pk: object) -> None:
    if lease := leases.claim(Track, pk):
        leases.attempt(lease, _follow)
        prepare_pictures(pk)


def _follow(lease: Lease[Track]) -> None:
    track, video = lease.job, lease.job.video
    require_original(video)
    given = GivenDetections.objects.filter(track=track).first()
    footage = TrackerInput(video.original, load_survey(video), given.by_frame() if given else None)
    try:
        found, track.before, track.after = follow(
            footage, track.frame, tuple(track.box), lease.report
        )
    except CannotFollow as error:
        with lease.writing(needs_detections=str(error) == MOVING_CAMERA):
            lease.fail(str(error))
        return
    steps = np.empty(len(found.frames), STEP)
    steps["frame"], steps["time"] = found.frames, found.times.round(6)
    steps["box"], steps["clarity"] = found.boxes.round(2), found.clarity
    steps["confidence"] = found.confidences.round(3)
    track.steps = steps.tobytes()
    # The video may have been corrected since the box was drawn, and a row has one revision.
    start = {"revision": video.revision, "stored_time": track.time, "stored_box": track.box}
    endings = {"before": track.before, "after": track.after}
    for name, value in start.items():
        setattr(track, name, value)
    with lease.finishing(steps=track.steps, **start, **endings, **track.summary()):
        pass
