"""The second step: train each slice into segments, and finish the forest after the last."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import pairwise

from django.db.models import Count, Sum
from django.utils import timezone

from indexing.engine.profiles import make_profile
from indexing.engine.samples import Sample
from indexing.engine.segment import note_sound, save_segment
from indexing.footage.frames import load_survey
from indexing.footage.index_folders import delete_indexes
from indexing.footage.visits import start_if_lacking
from indexing.jobs.leases import Lease
from indexing.media.errors import UnreadableMedia
from indexing.media.timing import clock
from indexing.media.video import read_samples
from indexing.models import Forest, IndexJob, Segment, Still, Video
from indexing.pipeline.stills import crashing_originals, read_stills, summarise_warnings
from indexing.storage import sync_folder


def train_slice(lease: Lease[IndexJob], forest: Forest) -> None:
    video = forest.video
    frames = range(lease.job.first_frame, lease.job.end_frame)
    stills = list(video.stills.filter(frame__gte=frames.start, frame__lt=frames.stop))
    lost: list[range] = []
    survey = None if video.is_stills else load_survey(video)
    samples: Iterator[Sample]
    if survey:
        samples = read_samples(
            video.original, survey, frames, forest.samples_per_second, lost.append
        )
    else:
        samples = read_stills(stills, crashing_originals(lease, stills))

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


def update_forest(job: IndexJob) -> None:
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
    is_rebuild = video.forests.filter(format_version__lt=forest.format_version).exists()
    if not forest.jobs.unfinished().exists():
        _remove_partial_files(forest)
        forest.finished = timezone.now()
        unreadable = video.stills.exclude(error="").values_list("name", "error")
        problems = summarise_warnings(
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
            delete_indexes(video.forests.filter(profile=forest.profile).exclude(pk=forest.pk))
    forest.save()
    if forest.finished and not is_rebuild:
        start_if_lacking(video)


def _remove_partial_files(forest: Forest) -> None:
    """Those of killed workers. The frame table's folder is shared with other profiles' workers."""
    others = IndexJob.objects.filter(forest__video=forest.video).unfinished()
    folders = [forest.folder] if others.exists() else [forest.folder, forest.video.index_folder]
    for path in [path for folder in folders for path in folder.glob("*.partial")]:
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
