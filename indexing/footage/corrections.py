"""Correcting a video's frame rate or shape, or taking the other times that a new survey finds.

What was measured before is not touched: see indexing.models.revisions.
"""

import uuid
from copy import copy
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np
from django.contrib.auth.models import AnonymousUser, User
from django.db import transaction

from indexing.cases import audit
from indexing.footage import library
from indexing.footage.frames import load_survey, require_survey
from indexing.footage.index_folders import delete_indexes, remove_folders
from indexing.footage.surveys import (
    SURVEYED_FIELDS,
    has_other_times,
    keep_survey,
    require_original,
    survey_as_stated,
)
from indexing.media.errors import UnreadableMedia
from indexing.models import Conversion, Revision, Video, VisitIndex

if TYPE_CHECKING:
    from indexing.media.survey import Survey

STATED_FIELDS = ("stated_frame_rate", "stated_aspect")


def correct_format(user: User | AnonymousUser | None, video: Video, **stated: float | None) -> None:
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
        revision = _revision(old, new, survey)
        with transaction.atomic():
            _replace(old, new, revision)
            audit.record_video(user, "corrected", old, **changes)
    except Exception:
        remove_folders(new.index_folder)
        raise


def _revision(old: Video, new: Video, survey: "Survey") -> Revision:
    new_times = np.append(survey.times, survey.duration)
    try:
        old_times = np.append(load_survey(old).times, old.duration or 0)
    except UnreadableMedia:  # lost, and only a new frame rate is known to stretch every time
        is_stretched = old.stated_frame_rate != new.stated_frame_rate
        old_times = new_times * ((old.duration or 0) / survey.duration if is_stretched else 1)
    common = min(len(old_times), len(new_times))  # a cut file's last frame may come or go
    across, down = (getattr(survey, name) / getattr(old, name) for name in ("width", "height"))
    revision = Revision(video=old, number=new.revision, across=across, down=down)
    revision.is_reshaped, revision.is_retimed = (
        (across, down) != (1, 1),
        has_other_times(old, survey),
    )
    if revision.is_retimed:
        revision.set_times(old_times[:common], new_times[:common])
    return revision


def _replace(old: Video, new: Video, revision: Revision) -> None:
    saved = (*SURVEYED_FIELDS, *STATED_FIELDS, "storage_key", "revision")
    row = Video.objects.filter(pk=old.pk, storage_key=old.storage_key)
    if not row.update(**{name: getattr(new, name) for name in saved}):
        raise UnreadableMedia(f"Someone else has just changed or deleted {old}. Try again.")
    revision.save()
    if demo := old.suggested_query:
        convert = Conversion([revision]).box
        suggested = demo | {name: convert(demo[name]) for name in demo.keys() & {"box", "person"}}
        Video.objects.filter(pk=old.pk).update(suggested_query=suggested)

    # Each profile's newest, in their order, so that the same one gives the video its status.
    forests = list(Video.objects.get(pk=old.pk).forests.order_by("pk"))
    newest = {forest.profile: forest for forest in forests}
    wanted = [forest for forest in forests if forest is newest[forest.profile]]
    delete_indexes([*forests, *VisitIndex.objects.filter(video=old)])
    for forest in wanted:
        library.start_indexing(new, forest.profile, forest.samples_per_second, forest.settings)
    transaction.on_commit(partial(remove_folders, old.index_folder, old.cache_folder))
