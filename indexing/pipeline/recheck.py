"""After an upgrade, reads what an earlier version left unread. No frame changes its number."""

from contextlib import suppress

from indexing.footage.corrections import adopt_times
from indexing.footage.library import start_indexing
from indexing.footage.parts import add_video_part
from indexing.footage.surveys import (
    has_other_form,
    keeps_frames,
    require_original,
    survey_as_stated,
)
from indexing.jobs import leases
from indexing.jobs.leases import Lease
from indexing.media.errors import UnreadableMedia
from indexing.models import Forest, RecheckJob, Video
from indexing.pipeline.stills import crashing_originals, look_through, unread_warnings
from indexing.pipeline.survey import SLOWEST_SURVEY

_NO_LONGER_TRUE = ("and only the largest is searched", "and only the first")


def run_job(pk: int) -> None:
    if lease := leases.claim(RecheckJob, pk):
        leases.attempt(lease, _work)


def _work(lease: Lease[RecheckJob]) -> None:
    video = lease.job.video
    with suppress(UnreadableMedia):  # as it was before, and its forest says so
        (_recheck_stills if video.is_stills else _recheck_video)(lease, video)
    with lease.finishing():
        pass


def _recheck_video(lease: Lease[RecheckJob], video: Video) -> None:
    lease.report(0, extra_seconds=video.size / SLOWEST_SURVEY)
    require_original(video)
    survey = survey_as_stated(video)
    if video.frame_count is None:  # it was refused
        with lease.writing():
            _index_again(video)
    elif has_other_form(video, survey) and keeps_frames(video, survey):
        require_original(video, hashed=True)
        with lease.writing():
            adopt_times(video, survey)
    elif survey.further_parts or survey.unread_seconds:
        with lease.writing():
            for part in survey.further_parts:
                add_video_part(video, part)
            _warn(video, list(survey.warnings), unread_seconds=survey.unread_seconds)


def _recheck_stills(lease: Lease[RecheckJob], video: Video) -> None:
    may_read_better = video.forest.status == Forest.Status.FAILED
    for stills in video.stills.in_batches():
        crashing = crashing_originals(lease, stills)
        found = look_through(lease, [each for each in stills if each.original not in crashing])
        may_read_better |= any(each.is_deep for each in found) or any(s.error for s in stills)
    with lease.writing():
        _warn(video, unread_warnings(video))
        if may_read_better:
            _index_again(video)


def _index_again(video: Video) -> None:
    for profile in dict.fromkeys(video.forests.order_by("pk").values_list("profile", flat=True)):
        start_indexing(video, profile)


def _warn(video: Video, warnings: list[str], **fields: float) -> None:
    row = Video.objects.filter(pk=video.pk)
    kept = (
        each
        for each in row.values_list("warnings", flat=True).get()
        if not any(words in each for words in _NO_LONGER_TRUE)
    )
    row.update(warnings=list(dict.fromkeys([*warnings, *kept])), **fields)
