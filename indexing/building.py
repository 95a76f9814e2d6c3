"""The work of an index job: survey the footage, or train one slice of it into segments."""

import math
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import islice, pairwise
from pathlib import Path

from django.conf import settings
from django.db.models import Count, Sum
from django.utils import timezone

from indexing import jobs
from indexing.dating import propose_time, save_still_times, save_time
from indexing.engine.profiles import make_profile
from indexing.engine.samples import Sample
from indexing.engine.segment import note_sound, save_segment
from indexing.frames import load_survey
from indexing.jobs import Lease, LeaseLost
from indexing.library import delete_forests, remove_folders
from indexing.media.errors import UnreadableMedia
from indexing.media.pictures import picture_time, picture_warnings, read_picture
from indexing.media.timing import clock
from indexing.media.video import read_samples
from indexing.models import Forest, IndexJob, Segment, Still, TimeSource, Video
from indexing.probing import deadly_pictures
from indexing.signals import times_changed
from indexing.space import WAITING_FOR_SPACE, is_for_lack_of_space
from indexing.storage import sync_folder
from indexing.surveying import (
    SURVEYED_FIELDS,
    has_other_times,
    keep_survey,
    require_original,
    survey_as_stated,
)

STILLS_PER_SLICE = 100  # each is a segment, and smaller ones are searched less accurately
STILLS_NAMED = 10  # in warnings of one kind
# Bytes a second. A survey reports no progress, and slower means that it hangs.
SLOWEST_SURVEY = 2e6


def run_job(pk: int) -> None:
    """Do the job if nobody else has it. Workers and `ingest` both call this."""
    if lease := jobs.claim(IndexJob, pk, on_finish=_settle_forest):
        jobs.attempt(lease, _work)


def _work(lease: Lease[IndexJob]) -> None:
    forest = lease.job.forest
    video = forest.video
    Forest.objects.filter(pk=forest.pk, finished=None).update(status=Forest.Status.INDEXING)
    try:
        forest.folder.mkdir(parents=True, exist_ok=True)
        if lease.job.step == IndexJob.Step.SURVEY:
            _survey(lease, video)
        else:
            _train(lease, forest)
    except Exception as error:
        if is_for_lack_of_space(error):
            Forest.objects.filter(pk=forest.pk, finished=None).update(error=WAITING_FOR_SPACE)
        raise
    finally:
        # Whoever deleted them may have cleared their folders before our last write.
        if not Forest.objects.filter(pk=forest.pk).exists():
            remove_folders(forest.folder)
            if not Video.objects.filter(pk=video.pk).exists():
                remove_folders(video.index_folder)


def _survey(lease: Lease[IndexJob], video: Video) -> None:
    if video.is_stills:
        slices = _survey_stills(lease, video)
    else:
        lease.report(0, extra_seconds=video.size / SLOWEST_SURVEY)
        slices = _survey_video(lease, video)
    sync_folder(video.index_folder)
    with lease.finishing():
        save_time(video)
        video.save(update_fields=SURVEYED_FIELDS)
        for frames in slices:
            lease.job.forest.jobs.create(
                step=IndexJob.Step.TRAIN, first_frame=frames.start, end_frame=frames.stop
            ).enqueue()


def _survey_video(lease: Lease[IndexJob], video: Video) -> list[range]:
    survey = survey_as_stated(video)
    if has_other_times(video, survey):
        require_original(video, hashed=True)  # damage to it must not replace a sound index
        with lease.writing():
            times_changed.send(Video, video=video, survey=survey)
        raise LeaseLost  # this job went with its forest, and a new one is queued
    keep_survey(video, survey)
    video.warnings += propose_time(video, survey.recorded, TimeSource.METADATA)
    return survey.slices()


def _survey_stills(lease: Lease[IndexJob], video: Video) -> list[range]:
    doubts: list[str] = []

    def warnings() -> Iterator[str]:
        for stills in video.stills.in_batches():
            deadly = _deadly(lease, stills)
            for still in stills:
                lease.report(0)
                if still.original in deadly:
                    continue
                doubts.extend(propose_time(still, picture_time(still.original), TimeSource.EXIF))
                del doubts[1:]  # a folder's names are all written one way
                with suppress(UnreadableMedia):  # training will say why
                    yield from (f"{still}: {each}" for each in picture_warnings(still.original))
            with lease.writing():
                save_still_times(video, stills)

    summary = "{:,} files hold several pictures, and only the first of each is searched."
    video.warnings = _abridged(warnings(), summary) + doubts
    total = video.stills.count()
    video.frame_count, video.duration = total, 0
    count = math.ceil(total / STILLS_PER_SLICE)
    edges = [total * number // count for number in range(count + 1)]
    return [range(*pair) for pair in pairwise(edges)]


def _abridged(warnings: Iterator[str], summary: str) -> list[str]:
    """All of a few warnings or, of many, their number and the first three."""
    first = list(islice(warnings, STILLS_NAMED))
    more = sum(1 for _ in warnings)
    return [summary.format(len(first) + more), *first[:3]] if more else first


def _deadly(lease: Lease[IndexJob], stills: list[Still]) -> set[Path]:
    """After a failed attempt, the originals that must be left out so that the rest are indexed."""
    if lease.job.attempts == 1:
        return set()
    originals = dict.fromkeys(still.original for still in stills)
    return deadly_pictures(originals, settings.STALL_SECONDS / 2, lambda: lease.report(0))


def _train(lease: Lease[IndexJob], forest: Forest) -> None:
    video = forest.video
    frames = range(lease.job.first_frame, lease.job.end_frame)
    stills = list(video.stills.filter(frame__gte=frames.start, frame__lt=frames.stop))
    lost: list[range] = []
    survey = None if video.is_stills else load_survey(video)
    if survey:
        samples = read_samples(
            video.original, survey, frames, forest.samples_per_second, lost.append
        )
    else:
        samples = _read_stills(stills, _deadly(lease, stills))

    def reported() -> Iterator[Sample]:
        for sample in samples:
            lease.report((sample.frame - frames.start) / len(frames))
            yield sample

    segments = _write_segments(forest, reported())
    # Together the segments answer for the whole slice, the frames between samples included.
    bounds = [frames.start, *(each.first_frame for each in segments[1:]), frames.stop]
    for segment, (first, end) in zip(segments, pairwise(bounds), strict=False):
        segment.first_frame, segment.end_frame = first, end
        segment.start, segment.end = survey.span(range(first, end)) if survey else (0, 0)

    with lease.finishing():
        Segment.objects.bulk_create(segments)
        Still.objects.save_fields(stills, ["width", "height", "error"])
        if survey and lost:
            forest = Forest.objects.select_for_update().get(pk=forest.pk)
            spans = [list(span) for gap in lost for span in survey.recorded_spans(gap)]
            forest.lost = sorted(forest.lost + spans)
            forest.save(update_fields=["lost"])


def _read_stills(stills: list[Still], deadly: set[Path]) -> Iterator[Sample]:
    """Decode each still, noting on it its size or why it cannot be read."""
    for still in stills:
        if still.original in deadly:
            still.error = "The picture crashes or hangs the decoder."
            continue
        try:
            pixels = read_picture(still.original)
        except UnreadableMedia as error:
            still.error = str(error)
            continue
        still.error = ""
        still.height, still.width = pixels.shape[:2]
        yield Sample(still.frame, 0.0, pixels)


def _write_segments(forest: Forest, samples: Iterator[Sample]) -> list[Segment]:
    """Train and save the files. No search reads one until its row is committed."""
    from indexing.engine.training import train_segments

    rows = []
    profile = make_profile(forest.profile, forest.settings)
    profile = replace(profile, samples_per_second=forest.samples_per_second)
    for segment in train_segments(samples, profile, stills=forest.video.is_stills):
        first_frame = int(segment.frames[0])
        path = forest.folder / f"{first_frame:09d}.segment"
        sha256 = save_segment(segment, path)
        note_sound(path, forest.video.notes_folder)
        rows.append(
            Segment(
                forest=forest,
                first_frame=first_frame,
                sample_times=segment.times[segment.whole].astype("<f8").tobytes(),
                file_name=path.name,
                sha256=sha256,
                size=path.stat().st_size,
                patch_count=segment.patch_count,
            )
        )
    sync_folder(forest.folder)
    return rows


def _settle_forest(job: IndexJob) -> None:
    """Bring the forest's totals up to date and, after its last job, its status."""
    forest = Forest.objects.select_for_update().get(pk=job.forest_id)
    video = forest.video
    totals = forest.segments.aggregate(
        count=Count("pk"), size=Sum("size", default=0), patches=Sum("patch_count", default=0)
    )
    forest.size, forest.patch_count = totals["size"], totals["patches"]
    if video.is_stills and (first := video.stills.exclude(width=None).first()):
        Video.objects.filter(pk=video.pk).update(width=first.width, height=first.height)
    forest.error = ""
    if not forest.jobs.unfinished().exists():
        _remove_partial_files(forest)
        forest.finished = timezone.now()
        unreadable = video.stills.exclude(error="").values_list("name", "error")
        problems = _abridged(
            (f"{name}: {error}" for name, error in unreadable.iterator()),
            "{:,} pictures cannot be read, and will not be searched.",
        )
        if failed := forest.jobs.filter(status=IndexJob.Status.FAILED).first():
            forest.status, forest.error = Forest.Status.FAILED, failed.error
        elif not totals["count"]:
            forest.status = Forest.Status.FAILED
            forest.error = " ".join(problems[:3]) or "No frame could be decoded."
        else:
            forest.status = Forest.Status.READY
            forest.warnings = problems + _warnings(forest)
            delete_forests(video.forests.filter(profile=forest.profile).exclude(pk=forest.pk))
    forest.save()


def _remove_partial_files(forest: Forest) -> None:
    """Those of killed workers. The frame table's folder is shared with other profiles' workers."""
    others = IndexJob.objects.filter(forest__video=forest.video).unfinished()
    folder = forest.folder if others.exists() else forest.video.index_folder
    for path in list(folder.rglob("*.partial")):
        path.unlink(missing_ok=True)


def _warnings(forest: Forest) -> list[str]:
    warnings = []
    if forest.lost:
        seconds = sum(end - start for start, end in forest.lost)
        warnings.append(
            f"Damaged: {seconds:.1f} s could not be decoded and will not be searched, "
            f"the first of it at {clock(forest.lost[0][0])}."
        )
        with suppress(UnreadableMedia):
            warnings += load_survey(forest.video).doubts_after_loss(forest.lost[0][0])
    if not forest.patch_count:
        warnings.append("It is too small or too plain to hold anything that a search could match.")
    return warnings
