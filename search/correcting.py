"""Correcting a video's frame rate or shape, and with it all that was measured in the old ones.

Frames keep their numbers. Times and boxes are converted, so verdicts, notes and links survive.
"""

import math
import uuid
from collections.abc import Sequence
from copy import copy
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from django.contrib.auth.models import AnonymousUser, User
from django.db import transaction
from django.db.models import Q

from indexing import audit, library
from indexing.frames import require_survey
from indexing.media.errors import UnreadableMedia
from indexing.models import Video
from indexing.surveying import SURVEYED_FIELDS, keep_survey, require_original, survey_as_stated
from search.coverage import summarise
from search.models import CoveredSource, GivenDetections, SearchJob, Sighting, Track

STATED_FIELDS = ("stated_frame_rate", "stated_aspect")
ROUNDING_SECONDS = 1e-3


@dataclass(frozen=True)
class Conversion:
    """From a video's old display pixels and seconds to its new ones."""

    across: float
    down: float
    slower: float
    times: np.ndarray  # the new ones

    def box(self, box: Sequence[float]) -> list[float]:
        scales = (self.across, self.down) * 2
        return [round(side * scale, 2) for side, scale in zip(box, scales, strict=True)]

    def time(self, seconds: float) -> float:
        """The time of a frame becomes exactly that frame's, however it had been rounded."""
        seconds *= self.slower
        place = min(int(self.times.searchsorted(seconds - ROUNDING_SECONDS)), len(self.times) - 1)
        nearest = float(self.times[place])
        return round(nearest if abs(nearest - seconds) < ROUNDING_SECONDS else seconds, 6)


def correct_format(user: User | AnonymousUser, video: Video, **stated: float | None) -> None:
    """Set any of STATED_FIELDS, None being what the file says, and index the video again."""
    changes = {
        name: [old, new] for name, new in stated.items() if (old := getattr(video, name)) != new
    }
    if not changes:
        return
    require_survey(video)
    require_original(video)
    corrected = copy(video)
    for name, value in stated.items():
        setattr(corrected, name, value)
    # New folders: whatever a worker or a request is still making of the old form is never read.
    corrected.storage_key, corrected.revision = uuid.uuid4(), video.revision + 1
    survey = survey_as_stated(corrected)
    if survey.frame_count != video.frame_count:
        raise UnreadableMedia(f"{video} no longer has the frames that it had. Index it again.")
    try:
        keep_survey(corrected, survey)
        with transaction.atomic():
            _replace(video, corrected, survey.times)
            audit.record_video(user, "corrected", video, **changes)
    except Exception:
        library.remove_folders(corrected.index_folder)
        raise


def _replace(old: Video, new: Video, times: np.ndarray) -> None:
    saved = (*SURVEYED_FIELDS, *STATED_FIELDS, "storage_key", "revision")
    row = Video.objects.filter(pk=old.pk, storage_key=old.storage_key)
    if not row.update(**{name: getattr(new, name) for name in saved}):
        raise UnreadableMedia(f"Someone else has just changed or deleted {old}. Try again.")
    across, down, slower = (
        getattr(new, name) / getattr(old, name) for name in ("width", "height", "duration")
    )
    conversion = Conversion(across, down, slower, times)
    _restart_searches(old)
    _convert_sightings(old, conversion)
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


def _convert_sightings(video: Video, to: Conversion) -> None:
    sightings = list(Sighting.objects.filter(video=video))
    patch_scales = np.array([to.across, to.down, math.sqrt(to.across * to.down), 1])
    for each in sightings:
        each.time, each.start, each.end = map(to.time, (each.time, each.start, each.end))
        each.box = to.box(each.box)
        each.path = [[to.time(when), *to.box(box)] for when, *box in each.path]
        each.support = (each.voting_patches * patch_scales).astype("<f4").tobytes()
    fields = ["time", "start", "end", "box", "path", "support"]
    Sighting.objects.bulk_update(sightings, fields, batch_size=100)


def _convert_queries(video: Video, to: Conversion) -> None:
    def example(old: dict[str, Any]) -> dict[str, Any]:
        if old["video"] != video.pk:
            return old
        return old | {"time": to.time(old["time"]), "box": to.box(old["box"])}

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
        row.update(time=round(float(to.times[track.frame]), 6), box=to.box(track.box))
        if given := GivenDetections.objects.filter(track=track).first():
            scaled = {frame: rows * (*scales, 1) for frame, rows in given.by_frame().items()}
            GivenDetections.of(track, scaled).save()
        if track.status == Track.Status.RUNNING:
            row.hand_back()
            track.enqueue()
        elif track.status == Track.Status.DONE:
            steps = track.whole.copy()
            steps["time"] = to.times[steps["frame"]].round(6)
            steps["box"] = (steps["box"] * scales).round(2)
            track.steps = steps.tobytes()
            row.update(steps=track.steps, **track.summary())


def _convert_coverage(video: Video, to: Conversion) -> None:
    """The same frames were searched, but they last another time."""
    rows = CoveredSource.objects.filter(video=video)
    if (to.across, to.down) != (1, 1):
        rows.update(shape_corrected=True)
    if to.slower == 1:
        return
    for row in rows:
        for part in ("searched", "excluded", "unavailable"):
            row.account[f"seconds_{part}"] = round(row.account[f"seconds_{part}"] * to.slower, 3)
        if rate := row.account["samples_per_second"]:
            row.account["samples_per_second"] = round(rate / to.slower, 3)
        row.rate_corrected = True
        row.save(update_fields=["account", "rate_corrected"])
        accounts = CoveredSource.objects.filter(search=row.search_id).values_list("account")
        totals = summarise([account for (account,) in accounts])
        SearchJob.objects.filter(pk=row.search_id).update(coverage=totals)
