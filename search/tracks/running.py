"""The work of a track, which runs on the tracking queue."""

import numpy as np

from indexing import jobs
from indexing.frames import load_survey
from indexing.jobs import Lease
from indexing.library import remove_folders
from indexing.surveying import require_original
from search.models import STEP, GivenDetections, Track
from search.tracking.following import MOVING_CAMERA, CannotFollow, follow
from search.tracking.scenes import Footage
from search.tracks.pictures import prepare_crops
from search.tracks.reading import best_step, strip

FOLLOWING_SHARE = 0.95  # of the progress. The rest is for the crops.


def run_job(pk: object) -> None:
    if lease := jobs.claim(Track, pk):
        jobs.attempt(lease, _follow)


def _follow(lease: Lease[Track]) -> None:
    track, video = lease.job, lease.job.video
    require_original(video)
    given = GivenDetections.objects.filter(track=track).first()
    footage = Footage(video.original, load_survey(video), given.by_frame() if given else None)
    try:
        found, track.before, track.after = follow(
            footage,
            track.frame,
            tuple(track.box),
            lambda share: lease.report(FOLLOWING_SHARE * share),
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
    try:
        shown = np.append(strip(track), best_step(track))
        prepare_crops(track, shown, lambda: lease.report(FOLLOWING_SHARE))
    finally:
        if not Track.objects.filter(pk=track.pk).exists():  # deleted meanwhile
            remove_folders(track.cache_folder)
    with lease.finishing(
        steps=track.steps, before=track.before, after=track.after, **track.summary()
    ):
        pass
