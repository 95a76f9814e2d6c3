"""Makes a search from what a member asks for, and queues it."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple
from uuid import UUID
from zoneinfo import ZoneInfo

import numpy as np
from django.contrib.auth.models import AnonymousUser, User
from django.core.files.uploadedfile import UploadedFile
from django.db import transaction
from django.http import Http404
from django.shortcuts import get_object_or_404

from indexing.boxes import Box, is_same_box
from indexing.cases.access import cases_of, videos_of, visits_of
from indexing.footage.frames import NoSuchFrame
from indexing.footage.uploads import decode_upload
from indexing.media.errors import UnreadableMedia
from indexing.models import Case
from search.access import hits_of, searches_of, tracks_of
from search.engine.query_check import QueryError, check_query
from search.filters.ranges import DateFilter
from search.filters.scope import FilterError, Scope, read_dates
from search.judgements.examples import choose_examples, first_examples, standing_examples
from search.models import SearchJob, Sought
from search.pictures import query_pixels
from search.searches.queries import (
    copy_fields,
    draw_on,
    has_same_query,
    keep_image,
    key_for,
    take_track,
    take_views,
)
from search.searches.refusal import refusal
from search.tracks.services import require_done

ORIGINS = ("image", "video", "search", "repeat", "refine", "hit", "track", "visit")
# What a search takes over from an earlier one, unless the request says otherwise.
SETTINGS = ("any_orientation", "profile", "limit", "asked_as")

Member = User | AnonymousUser


@dataclass(frozen=True, kw_only=True)
class SearchRequest:
    """The fields of `POST searches/`, of which exactly one is among ORIGINS."""

    image: UploadedFile | None = None
    video: int | None = None
    frame: int | None = None
    search: UUID | None = None
    repeat: UUID | None = None
    refine: UUID | None = None
    hit: int | None = None
    track: UUID | None = None
    visit: int | None = None

    name: str | None = None
    asked_as: str | None = None
    box: Box | None = None
    any_orientation: bool | None = None
    profile: str | None = None
    limit: int | None = None

    case: Collection[int] = ()
    camera: Collection[str] | None = None
    in_video: Collection[int] | None = None
    time_zone: str | None = None
    dates: Mapping[str, Any] = field(default_factory=dict)  # as `read_dates` takes them

    @property
    def origin(self) -> str:
        origins = [name for name in ORIGINS if getattr(self, name) is not None]
        if len(origins) != 1:
            choices = "image, video with frame, search, repeat, refine, hit, track or visit"
            raise FilterError("image", f"Give exactly one of: {choices}.")
        if (self.video is None) != (self.frame is None):
            raise FilterError("frame", "A video and a frame number go together.")
        if self.box and origins[0] in ("track", "visit"):
            raise FilterError("box", f"A {origins[0]} gives its own boxes.")
        return origins[0]


class Draft(NamedTuple):
    """A search that has been checked, and not yet saved."""

    search: SearchJob
    cases: list[Case]
    earlier: SearchJob | None  # that it comes from


def create_search(user: Member, asked: SearchRequest) -> SearchJob:
    """Raises FilterError for a bad field, and Http404 for what is not in the user's cases."""
    search, cases, earlier = draft_search(user, asked)
    with transaction.atomic():
        search.query_key = key_for(search, earlier)
        search.name = _name(search, earlier, cases) if asked.name is None else asked.name
        return queue_search(user, search, cases)


@transaction.atomic
def queue_search(user: Member | None, search: SearchJob, cases: Sequence[Case]) -> SearchJob:
    search.save(force_insert=True)
    search.cases.set(cases)
    search.log(user, "searched")
    search.enqueue()
    return search


def draft_search(user: Member, asked: SearchRequest) -> Draft:
    origin, search = asked.origin, SearchJob(created_by_id=user.pk, asked_as=Sought.AUTO)
    earlier = _take_query(user, search, asked)
    for name in (*SETTINGS, "box"):
        if (value := getattr(asked, name)) is not None:
            setattr(search, name, value)
    search.sought = search.asked_as
    if refused := refusal(search.asked_as, search.profile):
        raise FilterError("as", refused)
    cases = _take_filters(user, search, earlier, asked)
    if search.stored_examples and search.profile == "paper":
        taught = "verdicts" if search.verdicts else "the several views of a track"
        raise FilterError(origin, f"The paper profile cannot learn from {taught}.")
    try:
        search.box = check_query(_pixels(search, asked), search.box)
    except QueryError as error:
        raise FilterError(origin if origin in ("track", "visit") else "box", str(error)) from error
    if asked.image:
        keep_image(search, asked.image)
    return Draft(search, cases, earlier)


def _take_query(user: Member, search: SearchJob, asked: SearchRequest) -> SearchJob | None:
    """Set the query, and give the earlier search that it comes from."""
    earlier = None
    if asked.video:
        draw_on(search, get_object_or_404(videos_of(user), pk=asked.video), asked.frame, None)
    elif asked.hit:
        hit = get_object_or_404(hits_of(user), pk=asked.hit)
        draw_on(search, hit.video, hit.frame, hit.box)
        earlier = hit.search
        copy_fields(earlier, search, SETTINGS)
    elif asked.visit:
        visit = get_object_or_404(visits_of(user), pk=asked.visit)
        draw_on(search, visit.video, visit.frame, visit.box)
        search.visit, search.recognised = visit, visit.group
    elif asked.track:
        take_track(search, require_done(get_object_or_404(tracks_of(user), pk=asked.track)))
    elif not asked.image:
        earlier = get_object_or_404(searches_of(user), pk=getattr(asked, asked.origin))
        copy_fields(earlier, search, ("image_sha256", *SETTINGS))
        draw_on(search, earlier.video, earlier.frame, earlier.box)
        if not asked.box or is_same_box(asked.box, earlier.box):
            copy_fields(earlier, search, ("visit_id", "recognised"))
            _take_examples(user, search, earlier, asked)
        elif asked.refine:
            raise FilterError("box", "The verdicts were given for another box. Use `search`.")
    return earlier


def _take_examples(
    user: Member, search: SearchJob, earlier: SearchJob, asked: SearchRequest
) -> None:
    """By the verdicts and the track as they are now, since either may have been corrected."""
    take_views(search, earlier, asked.origin)
    judged = []
    if has_same_query(search, earlier):
        judged = (choose_examples if asked.refine else standing_examples)(user, earlier)
    if asked.refine:
        if not judged:
            raise FilterError("refine", "Confirm or reject at least one sighting first.")
        search.refines = earlier
    if judged:
        search.examples = first_examples(judged + search.examples)


def _name(search: SearchJob, earlier: SearchJob | None, cases: list[Case]) -> str:
    """That of the same query before, unless people who could not read it would now see it."""
    if earlier and has_same_query(search, earlier) and {*earlier.cases.all()} <= {*cases}:
        return earlier.name
    return ""


def _take_filters(
    user: Member, search: SearchJob, earlier: SearchJob | None, asked: SearchRequest
) -> list[Case]:
    """Set the filters, and give the cases to search."""
    cases = cases_of(user)
    if asked.case:
        cases = cases.filter(pk__in=asked.case)
        if len(cases) < len(set(asked.case)):
            raise Http404("No Case matches the given query.")
    elif earlier:
        cases = earlier.cases.all()
    scope, dates = Scope(list(cases)), DateFilter()
    if earlier and not asked.search:
        dates, search.time_zone = earlier.dates, earlier.time_zone
        if not asked.case:
            copy_fields(earlier, search, ("cameras", "in_videos"))
    # What the earlier search chose is no slip, even if it has since been deleted or renamed.
    chosen = earlier.scope if earlier else scope
    if asked.camera is not None:
        search.cameras = sorted(set(asked.camera) - {""})
        scope.require("camera", "camera", {*search.cameras} - {*chosen.cameras})
    if asked.in_video is not None:
        search.in_videos = sorted(set(asked.in_video))
        scope.require("in_video", "pk", {*search.in_videos} - {*chosen.video_ids})
    zone = scope.zone
    if asked.time_zone:
        search.time_zone, zone = asked.time_zone, ZoneInfo(asked.time_zone)
    search.dates = read_dates(asked.dates, zone, dates)
    return list(cases)


def _pixels(search: SearchJob, asked: SearchRequest) -> np.ndarray:
    try:
        return decode_upload(asked.image) if asked.image else query_pixels(search)
    except (ValueError, NoSuchFrame, UnreadableMedia) as error:
        raise FilterError("frame" if asked.video else asked.origin, str(error)) from error
