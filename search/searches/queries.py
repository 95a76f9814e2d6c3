"""Gives a new search its query, and tells which searches are for the same thing."""

from typing import IO
from uuid import UUID, uuid4

from indexing.boxes import Box, is_same_box
from indexing.footage.frames import load_survey
from indexing.models import Video
from indexing.storage import receiving
from search.filters.scope import FilterError
from search.judgements.examples import example
from search.models import SearchJob, Sought, Track, Verdict
from search.tracks.views import own_frames, query_views

VIEWS_CUT_OFF = "Its track was cut and then deleted. Follow the person again, and search anew."


def copy_fields(earlier: SearchJob, search: SearchJob, names: tuple[str, ...]) -> None:
    for name in names:
        setattr(search, name, getattr(earlier, name))


def keep_image(search: SearchJob, file: IO[bytes]) -> None:
    with receiving() as receive:
        image = receive(getattr(file, "name", ""), file)
        search.image_sha256 = image.sha256
        image.keep(search.image_path)


def draw_on(search: SearchJob, video: Video | None, frame: int | None, box: Box | None) -> None:
    search.video, search.frame, search.box = video, frame, box
    if video:
        search.query_case, search.revision = video.case, video.revision


def take_track(search: SearchJob, track: Track) -> None:
    video, (best, *others) = track.video, query_views(track)
    search.track, search.recognised = track, track.kind or Sought.PERSON
    draw_on(search, video, best["frame"], best["box"])
    search.examples = [
        example(video, view["frame"], view["box"], Verdict.CONFIRMED.value) | {"is_view": True}
        for view in others
    ]
    search.own_frames = own_frames(track, load_survey(video).times)


def take_views(search: SearchJob, earlier: SearchJob, field: str) -> None:
    """Those of a tracked person, by the track as it is now. A refusal is about the `field`."""
    if earlier.track:
        take_track(search, earlier.track)
    elif earlier.views_cut_off:
        raise FilterError(field, VIEWS_CUT_OFF)
    else:
        search.examples, search.own_frames = earlier.views[1:], earlier.own_frames


def key_for(search: SearchJob, earlier: SearchJob | None) -> UUID:
    """That of the first search for the same thing, however this one was asked for."""
    if earlier and has_same_query(search, earlier):
        return earlier.query_key
    alike = SearchJob.objects.filter(image_sha256=search.image_sha256, video=search.video)
    alike = alike.filter(track=search.track) if search.track else alike.filter(frame=search.frame)
    others = alike.filter(watching=None).order_by("created").prefetch_related("video")
    return next((each.query_key for each in others if has_same_query(search, each)), uuid4())


def has_same_query(search: SearchJob, other: SearchJob) -> bool:
    """The same box on the same picture or, for a track, a view that has not been cut off."""
    if search.track and other.track_id == search.track.pk:
        return search.track.keeps(other.frame or 0, other.box)
    picture = ("image_sha256", "video_id", "frame")
    is_same_picture = all(getattr(search, name) == getattr(other, name) for name in picture)
    return is_same_picture and is_same_box(search.box, other.box)
