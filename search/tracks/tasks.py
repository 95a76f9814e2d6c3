"""The work of a track, which runs on the tracking queue."""

from contextlib import suppress

import numpy as np

from indexing.footage.frames import load_survey
from indexing.footage.index_folders import remove_folders
from indexing.footage.surveys import require_original
from indexing.jobs import leases
from indexing.jobs.leases import Lease
from indexing.models import Video
from indexing.tracking.chunks import TrackerInput
from indexing.tracking.following import MOVING_CAMERA, CannotFollow, follow
from search.models import STEP, GivenDetections, Track
from search.tracks.pictures import prepare_pictures


def run_job(pk: object) -> None:
    if lease := leases.claim(Track, pk):
        leases.attempt(lease, _follow)
        done = Track.objects.select_related("video").filter(
            pk=lease.job.pk, status=Track.Status.DONE
        )
        if track := done.first():
            _prepare_pictures(track)


def _prepare_pictures(track: Track) -> None:
    """They take another pass through the video, during which the track can be watched."""
    with suppress(OSError):  # a picture's own request will say what is wrong
        prepare_pictures(track)
    if not Video.objects.filter(storage_key=track.video.storage_key).exists():
        remove_folders(track.video.cache_folder)  # deleted or corrected meanwhile
    elif not Track.objects.filter(pk=track.pk).exists():
        remove_folders(track.cache_folder)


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
    with lease.finishing(steps=track.steps, **start, **endings, **track.summary()):
        pass
