"""Makes and changes subjects, and adds their views and sightings."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import datetime
from io import BytesIO
from typing import Any, cast
from uuid import uuid4

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Q
from django.shortcuts import get_object_or_404
from django.utils import timezone

from indexing.cases import audit
from indexing.cases.access import videos_of, visits_of
from indexing.cases.services import default_case
from indexing.footage.frames import NoSuchFrame, frame_pixels, load_survey
from indexing.media.crops import surroundings
from indexing.media.pictures import encode_picture
from indexing.models import Case, Video
from search.access import hits_of
from search.engine.query_check import QueryError, check_query
from search.filters.ranges import DateFilter
from search.filters.scope import FilterError
from search.judgements.services import judge_for_subject
from search.models import DEFAULT_LIMIT, SearchJob, Sighting, Subject, SubjectView, Verdict
from search.pictures import EXAMPLE_MARGIN, query_pixels
from search.searches.creation import Draft, Member, SearchRequest, draft_search, queue_search
from search.searches.queries import keep_image, key_for
from search.subjects.searching import search_name

MOST_VIEWS = 12  # each is a search of its own
_PATH_ROWS = 120
_FOOTAGE = ("video", "hit", "visit")  # the origins that are themselves a sighting


def create_subject(
    user: Member, asked: SearchRequest, case: Case | None = None, **fields: Any
) -> Subject:
    """With what is `asked` for as its first view. Raises as `create_search` does."""
    draft = draft_search(user, asked)
    with transaction.atomic():
        subject = open_subject(user, case or _case_for(user, asked, draft), **fields)
        _add_view(user, subject, asked, draft)
    return subject


def open_subject(user: Member | None, case: Case, **fields: Any) -> Subject:
    """The caller gives it a view, in one transaction."""
    subject = Subject.objects.create(case=case, created_by_id=user.pk if user else None, **fields)
    subject.log(user, "added", **fields)
    return subject


def _case_for(user: Member, asked: SearchRequest, draft: Draft) -> Case:
    """That of its footage. A picture's goes where it was searched for, or best found."""
    search, cases, earlier = draft
    if search.query_case and (asked.origin in _FOOTAGE or search.query_case in cases):
        return search.query_case
    if len(cases) == 1:
        return cases[0]
    likely = earlier and earlier.sightings.filter(strength=Sighting.Strength.LIKELY).first()
    return likely.video.case if likely else default_case(cast(User, user))


@transaction.atomic
def edit_subject(user: Member, subject: Subject, **fields: Any) -> None:
    if changes := audit.changes_to(subject, fields):
        for name in changes:
            setattr(subject, name, fields[name])
        subject.save(update_fields=list(changes))
        subject.log(user, "changed", **changes)


def add_view(user: Member, subject: Subject, asked: SearchRequest) -> SubjectView:
    """It is searched for in the whole case. A box on the case's footage is confirmed as well."""
    draft = draft_search(user, asked)
    with transaction.atomic():
        return _add_view(user, subject, asked, draft)


def _add_view(user: Member, subject: Subject, asked: SearchRequest, draft: Draft) -> SubjectView:
    search, _, earlier = draft
    search.query_key = key_for(search, earlier)
    alike = SubjectView.objects.filter(query_key=search.query_key, subject__case=subject.case_id)
    view = alike.filter(subject=subject).first()
    if not view or view.is_removed:
        require_room(subject.views.filter(is_removed=False).count() + 1)
    if view:
        view.is_removed = False
        view.save(update_fields=["is_removed"])
    else:
        if alike.exists():  # its verdicts were given for another subject
            search.query_key, search.examples = uuid4(), search.views[1:]
        since = earlier.created if earlier and asked.origin == "search" else None
        view = first_view(user, subject, search, since)
    subject.log(user, "changed", added_view=view.pk, search=view.search_id)
    if asked.origin in _FOOTAGE and search.query_case_id == subject.case_id:
        shown = _shown(user, replace(asked, box=search.box) if asked.video else asked)
        judge_for_subject(user, subject, shown, view=view, verdict=Verdict.CONFIRMED)
    return view


def require_room(views: int) -> None:
    if views > MOST_VIEWS:
        raise FilterError("views", f"A subject has at most {MOST_VIEWS} views. Remove one first.")


def first_view(
    user: Member | None, subject: Subject, search: SearchJob, since: datetime | None
) -> SubjectView:
    """Make a view of an unsaved search, and queue that for the whole case."""
    if search.query_case_id not in (None, subject.case_id):
        _cut_out_query(search)
    own = set(subject.case.videos.values_list("pk", flat=True))
    search.examples = [each for each in search.examples if each["video"] in own]
    search.dates, search.cameras, search.in_videos = DateFilter(), [], []
    search.limit, search.name, search.refines = DEFAULT_LIMIT, search_name(subject), None
    queue_search(user, search, [subject.case])
    return SubjectView.objects.create(
        subject=subject, search=search, query_key=search.query_key, since=since or timezone.now()
    )


def _cut_out_query(search: SearchJob) -> None:
    """The subject's members may not see the other case's frame. They get what is round the box."""
    pixels, box = surroundings(query_pixels(search), search.box, EXAMPLE_MARGIN)
    keep_image(search, BytesIO(encode_picture(pixels, "png")))
    search.video = search.frame = search.query_case = search.visit = search.track = None
    search.box, search.own_frames, search.revision = box, None, 0


@transaction.atomic
def remove_view(user: Member, subject: Subject, view: SubjectView) -> None:
    if not subject.views.filter(~Q(pk=view.pk), is_removed=False).exists():
        raise FilterError("view", "A subject needs a view. Add another before removing this one.")
    view.is_removed = True
    view.save(update_fields=["is_removed"])
    view.watches.filter(finished=None).delete()
    subject.log(user, "changed", removed_view=view.pk)


def add_sighting(user: Member, subject: Subject, asked: SearchRequest, **said: Any) -> Sighting:
    """Confirm a hit, a visit or a box on a frame. `said` may hold a `note`."""
    shown = _shown(user, asked)
    if shown.video.case_id != subject.case_id:
        raise FilterError(asked.origin, "That footage is in another case than the subject.")
    judge_for_subject(user, subject, shown, verdict=Verdict.CONFIRMED, **said)
    return shown


def _shown(user: Member, asked: SearchRequest) -> Sighting:
    """What was on the screen: all of a hit or a visit, but of a drawn box only its frame."""
    if asked.origin == "hit":
        return get_object_or_404(hits_of(user), pk=asked.hit)
    if asked.origin == "visit":
        visit = get_object_or_404(visits_of(user), pk=asked.visit)
        path = visit.path(_PATH_ROWS)
        shown = by_hand(visit.video, visit.frame, visit.time, visit.box, path)
        shown.views = [[view["frame"], *view["box"]] for view in visit.views]
        return shown
    video, frame = get_object_or_404(videos_of(user), pk=asked.video), asked.frame or 0
    try:
        box = check_query(frame_pixels(video, frame), asked.box)
    except NoSuchFrame as error:
        raise FilterError("frame", str(error)) from error
    except QueryError as error:
        raise FilterError("box", str(error)) from error
    time = 0 if video.is_stills else round(float(load_survey(video).times[frame]), 6)
    shown = by_hand(video, frame, time, box, [[time, *box]])
    shown.is_drawn = True
    return shown


def by_hand(
    video: Video, frame: int, time: float, box: Sequence[float], path: Sequence[list[float]]
) -> Sighting:
    """An unsaved sighting that no search found."""
    times = [row[0] for row in path]
    return Sighting(
        video=video,
        revision=video.revision,
        still=video.stills.get(frame=frame) if video.is_stills else None,
        frame=frame,
        stored_time=time,
        stored_start=times[0],
        stored_end=times[-1],
        stored_box=list(box),
        stored_path=list(path),
        score=1,
        strength=Sighting.Strength.LIKELY,
        support=b"",
    )
