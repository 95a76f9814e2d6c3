"""Correcting a video's frame rate or shape, and with it all that was measured in the old ones.

Frames keep their numbers. Times and boxes are converted, so verdicts, notes and links survive.
The same is done when indexing again finds other times than the stored ones.
"""

import math
import uuid
from collections.abc import Sequence
from copy import copy
from dataclasses import dataclass
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any

import numpy as np
from django.contrib.auth.models import AnonymousUser, User
from django.db import transaction
from django.db.models import Q

from indexing.cases import audit
from indexing.footage import library
from indexing.footage.frames import load_survey, require_survey
from indexing.footage.surveys import (
    SURVEYED_FIELDS,
    has_other_times,
    keep_survey,
    require_original,
    survey_as_stated,
)
from indexing.media.errors import UnreadableMedia
from indexing.models import Video
from search.coverage.plan import summarise
from search.models import CoveredSource, GivenDetections, Judgement, SearchJob, Sighting, Track

if TYPE_CHECKING:
    from indexing.media.survey import Survey

STATED_FIELDS = ("stated_frame_rate", "stated_aspect")


@dataclass(frozen=True)
class Conversion:
    """From a video's old display pixels and seconds to its new ones."""

    across: float
    down: float
    old_times: np.ndarray  # when each frame starts, and then when the last one ends
    new_times: np.ndarray
    is_retimed: bool

    @cached_property
    def slower(self) -> float:
        """How much longer a usual frame lasts. Room that was made for a hole does not count."""
        return round(float(np.median(np.diff(self.new_times) / np.diff(self.old_times))), 6)

    def box(self, box: Sequence[float]) -> list[float]:
        scales = (self.across, self.down) * 2
        return [round(side * scale, 2) for side, scale in zip(box, scales, strict=True)]

    def frame_times(self, frames: int | np.ndarray) -> np.ndarray:
        return self.new_times.take(frames, mode="clip").round(6)

    def times_near(self, frame: int, time: float, seconds: Sequence[float]) -> list[float]:
        """Convert the times of a sighting whose `frame` was at `time`."""
        own, *others = np.interp([time, *seconds], self._stored_times, self.new_times)
        # Nothing, unless the old frame table was lost and its times had to be guessed.
        error = own - self.new_times.take(frame, mode="clip")
        return (np.array(others) - error).clip(0).round(6).tolist()

    @cached_property
    def _stored_times(self) -> np.ndarray:
        return self.old_times.round(6)


def correct_format(user: User | AnonymousUser, video: Video, **stated: float | None) -> None:
    """Set any of STATED_FIELDS, None being what the file says, and index the video again."""
    if not (changes := audit.changes_to(video, stated)):
        return
    require_survey(video)
    require_original(video)
    corrected = copy(video)
    for name, value in stated.items():
        setattr(corrected, name, value)
    survey = survey_as_stated(corrected)
    if survey.frame_count != video.frame_count:
        raise UnreadableMedia(f"{video} no longer has the frames that it had. Index it again.")
    _revise(user, video, corrected, survey, changes)


def adopt_times(video: Video, survey: "Survey") -> None:
    """Take the times that a worker has just read in place of the stored ones."""
    _revise(None, video, copy(video), survey, {"duration": [video.duration, survey.duration]})


def _revise(
    user: User | AnonymousUser | None,
    old: Video,
    new: Video,
    survey: "Survey",
    changes: dict[str, list[Any]],
) -> None:
    # New folders: whatever a worker or a request is still making of the old form is never read.
    new.storage_key, new.revision = uuid.uuid4(), old.revision + 1
    try:
        keep_survey(new, survey)
        conversion = _conversion(old, new, survey)
        with transaction.atomic():
            _replace(old, new, conversion)
            audit.record_video(user, "corrected", old, **changes)
    except Exception:
        library.remove_folders(new.index_folder)
        raise


def _conversion(old: Video, new: Video, survey: "Survey") -> Conversion:
    new_times = np.append(survey.times, survey.duration)
    try:
        old_times = np.append(load_survey(old).times, old.duration or 0)
    except UnreadableMedia:  # lost, and only a new frame rate is known to stretch every time
        is_stretched = old.stated_frame_rate != new.stated_frame_rate
        old_times = new_times * ((old.duration or 0) / survey.duration if is_stretched else 1)
    common = min(len(old_times), len(new_times))  # a cut file's last frame may come or go
    across, down = (getattr(survey, name) / getattr(old, name) for name in ("width", "height"))
    is_retimed = has_other_times(old, survey)
    return Conversion(across, down, old_times[:common], new_times[:common], is_retimed)


def _replace(old: Video, new: Video, conversion: Conversion) -> None:
    saved = (*SURVEYED_FIELDS, *STATED_FIELDS, "storage_key", "revision")
    row = Video.objects.filter(pk=old.pk, storage_key=old.storage_key)
    if not row.update(**{name: getattr(new, name) for name in saved}):
        raise UnreadableMedia(f"Someone else has just changed or deleted {old}. Try again.")
    _restart_searches(old)
    for model in (Sighting, Judgement):
        _convert_sightings(model, old, conversion)
    _convert_queries(old, conversion)
    _convert_coverage(old, conversion)
    _convert_tracks(old, conversion)
    if demo := old.suggested_query:
        suggested = demo | {"box": conversion.box(demo["box"])}
        Video.objects.filter(pk=old.pk).update(suggested_query=suggested)

    # Each profile's newest, in their order, so that the same one gives the video its status.
    forests = list(Video.objects.get(pk=old.pk).forests.order_by("pk"))
    newest = {forest.profile: forest for forest in forests}
    wanted = [forest for forest in forests if forest is newest[forest.profile]]
    library.delete_forests(forests)
    for forest in wanted:
        library.start_indexing(new, forest.profile, forest.samples_per_second, forest.settings)
    transaction.on_commit(partial(library.remove_folders, old.index_folder, old.cache_folder))


def _restart_searches(video: Video) -> None:
    """One that is running has read the old index or box, and must not store what it finds."""
    affected = Q(cases=video.case_id) | Q(video=video) | ~Q(examples=[])
    for search in SearchJob.objects.filter(affected, status=SearchJob.Status.RUNNING).distinct():
        SearchJob.objects.filter(pk=search.pk, status=SearchJob.Status.RUNNING).hand_back()
        search.enqueue()


def _convert_sightings(model: Any, video: Video, to: Conversion) -> None:
    sightings = list(model.objects.filter(video=video))
    patch_scales = np.array([to.across, to.down, math.sqrt(to.across * to.down), 1])
    for each in sightings:
        old_times = [each.start, each.end, *(when for when, *_ in each.path)]
        each.start, each.end, *times = to.times_near(each.frame, each.time, old_times)
        each.time = float(to.frame_times(each.frame))
        each.box = to.box(each.box)
        each.path = [[when, *to.box(row[1:])] for when, row in zip(times, each.path, strict=True)]
        each.support = (each.voting_patches * patch_scales).astype("<f4").tobytes()
    fields = ["time", "start", "end", "box", "path", "support"]
    model.objects.bulk_update(sightings, fields, batch_size=100)


def _convert_queries(video: Video, to: Conversion) -> None:
    def example(old: dict[str, Any]) -> dict[str, Any]:
        if old["video"] != video.pk:
            return old
        return old | {"time": float(to.frame_times(old["frame"])), "box": to.box(old["box"])}

    for search in SearchJob.objects.filter(Q(video=video) | ~Q(examples=[])):
        box = to.box(search.box) if search.video_id == video.pk else search.box
        examples = [example(each) for each in search.examples]
        if (box, examples) != (search.box, search.examples):
            SearchJob.objects.filter(pk=search.pk).update(box=box, examples=examples)


def _convert_tracks(video: Video, to: Conversion) -> None:
    """One that is running has read the old box and frame table, and starts again."""
    scales = np.array((to.across, to.down) * 2)
    for track in Track.objects.filter(video=video).select_for_update():
        row = Track.objects.filter(pk=track.pk)
        row.update(time=float(to.frame_times(track.frame)), box=to.box(track.box))
        if given := GivenDetections.objects.filter(track=track).first():
            scaled = {frame: rows * (*scales, 1) for frame, rows in given.by_frame().items()}
            GivenDetections.of(track, scaled).save()
        if track.status == Track.Status.RUNNING:
            row.hand_back()
            track.enqueue()
        elif track.status == Track.Status.DONE:
            steps = track.whole.copy()
            steps["time"] = to.frame_times(steps["frame"])
            steps["box"] = (steps["box"] * scales).round(2)
            track.steps = steps.tobytes()
            row.update(steps=track.steps, **track.summary())


def _convert_coverage(video: Video, to: Conversion) -> None:
    """The same frames were searched, but they last another time."""
    rows = CoveredSource.objects.filter(video=video)
    if (to.across, to.down) != (1, 1):
        rows.update(shape_corrected=True)
    if not to.is_retimed:
        return
    for row in rows:
        for part in ("searched", "excluded", "unavailable"):
            row.account[f"seconds_{part}"] = round(row.account[f"seconds_{part}"] * to.slower, 3)
        for name in ("samples_per_second", "whole_samples_per_second"):
            if rate := row.account.get(name):
                row.account[name] = round(rate / to.slower, 3)
        row.rate_corrected = True
        row.save(update_fields=["account", "rate_corrected"])
        accounts = CoveredSource.objects.filter(search=row.search_id).values_list("account")
        totals = summarise([account for (account,) in accounts])
        SearchJob.objects.filter(pk=row.search_id).update(coverage=totals)
