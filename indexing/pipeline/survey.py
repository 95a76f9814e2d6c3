"""The first step: number and time every frame, and queue a job for each slice."""

from pathlib import Path

from indexing.engine.profiles import PROFILES
from indexing.footage.corrections import adopt_times
from indexing.footage.parts import add_video_part
from indexing.footage.surveys import (
    SURVEYED_FIELDS,
    has_other_form,
    keep_survey,
    require_original,
    survey_as_stated,
)
from indexing.jobs.leases import Lease, LeaseLost
from indexing.media.animations import is_slide_show
from indexing.models import EVERY_FRAME, IndexJob, Video
from indexing.pipeline.stills import crashing_originals, look_through, still_slices, unread_warnings
from indexing.storage import sync_folder
from indexing.times.file_times import (
    keeps_times,
    propose_still_time,
    propose_video_time,
    save_still_times,
    save_time,
)
from indexing.times.picture_clock import check_clock

STILLS_PER_SLICE = 100  # at most; each is a segment
STILLS_FOR_ONE_WORKER = 8  # more are shared between two at least
# Bytes a second. A survey reports no progress, and slower means that it hangs.
SLOWEST_SURVEY = 2e6


def survey_footage(lease: Lease[IndexJob], video: Video) -> None:
    if video.is_stills:
        slices = _survey_stills(lease, video)
    else:
        lease.report(0, extra_seconds=video.size / SLOWEST_SURVEY)
        slices = _survey_video(lease, video)
    sync_folder(video.index_folder)
    with lease.finishing():
        save_time(video)
        video.save(update_fields=SURVEYED_FIELDS)
        check_clock(video)
        for frames in slices:
            lease.job.forest.jobs.create(
                step=IndexJob.Step.TRAIN, first_frame=frames.start, end_frame=frames.stop
            ).enqueue()


def _survey_video(lease: Lease[IndexJob], video: Video) -> list[range]:
    survey = survey_as_stated(video)
    if has_other_form(video, survey):
        require_original(video, hashed=True)  # damage to it must not replace a sound index
        with lease.writing():
            adopt_times(video, survey)
        raise LeaseLost  # this job went with its forest, and a new one is queued
    keep_survey(video, survey)
    if not (video.stated_time and keeps_times(video)):
        video.warnings += propose_video_time(video, survey)
    forest = lease.job.forest
    is_usual_rate = forest.samples_per_second == PROFILES[forest.profile].samples_per_second
    with lease.writing():
        for part in survey.further_parts:
            add_video_part(video, part)
        if is_usual_rate and is_slide_show(video.original, survey.frame_count):
            forest.samples_per_second = EVERY_FRAME
            forest.save(update_fields=["samples_per_second"])
    return survey.slices()


def _survey_stills(lease: Lease[IndexJob], video: Video) -> list[range]:
    doubts: list[str] = []
    crashing: set[Path] = set()
    is_kept = keeps_times(video)
    for stills in video.stills.in_batches():
        crashing |= crashing_originals(lease, stills)
        readable = [still for still in stills if still.original not in crashing]
        for still in readable:
            lease.report(0)
            if not (is_kept and still.stated_time):
                doubts.extend(propose_still_time(still, video))
            del doubts[1:]  # a folder's names are all written one way
        with lease.writing():
            save_still_times(video, stills)
    with lease.writing():
        save_time(video)  # a time that was typed for the folder shifts its clips too
    for stills in video.stills.in_batches():
        look_through(lease, [still for still in stills if still.original not in crashing])
    video.warnings = unread_warnings(video) + doubts
    total = video.stills.count()
    video.frame_count, video.duration = total, 0
    return still_slices(total, min(STILLS_PER_SLICE, max(STILLS_FOR_ONE_WORKER, (total + 1) // 2)))
