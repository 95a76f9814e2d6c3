"""Checks a request for a search, and queues it."""

from typing import Any
from zoneinfo import ZoneInfo

import numpy as np
from django.db import transaction
from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from rest_framework import serializers
from rest_framework.exceptions import NotFound, ValidationError

from indexing.access import cases_of, videos_of
from indexing.frames import NoSuchFrame, load_survey
from indexing.media.errors import UnreadableMedia
from indexing.models import Case
from indexing.serializers import ProfileField, decode_upload, parsed
from indexing.storage import receiving
from indexing.times import check_zone
from search.access import hits_of, record_search, searches_of, tracks_of
from search.boxes import parse_box
from search.engine.boxes import QueryError, check_query
from search.filters import FilterError, Scope, read_dates
from search.models import HIGHEST_LIMIT, SearchJob, Sighting, Track
from search.pictures import query_pixels
from search.ranges import DateFilter
from search.refining import choose_examples
from search.tracks.actions import require_done
from search.tracks.reading import own_frames, query_views

ORIGINS = ("image", "video", "search", "repeat", "refine", "hit", "track")
MOST_CHOICES = 900  # of cases, cameras, videos or excluded ranges
# What a search takes over from an earlier one, unless the request says otherwise.
QUERY = ("image_sha256", "video", "query_case", "frame", "box", "examples", "track", "own_frames")
SETTINGS = ("any_orientation", "profile", "limit")


class BoxField(serializers.CharField):
    def to_internal_value(self, data: Any) -> Any:
        return parsed(parse_box, data)


def _text(help_text: str) -> serializers.CharField:
    return serializers.CharField(
        required=False, allow_blank=True, allow_null=True, help_text=help_text
    )


def _several(child: serializers.Field, help_text: str) -> serializers.ListField:
    return serializers.ListField(
        child=child, required=False, max_length=MOST_CHOICES, help_text=help_text
    )


def id_field(**options: Any) -> serializers.IntegerField:
    return serializers.IntegerField(min_value=1, max_value=2**63 - 1, **options)


class SearchRequestSerializer(serializers.Serializer):
    """Whatever is in a case that is not the user's gets the same 404 as what does not exist."""

    image = serializers.FileField(required=False)
    video = id_field(required=False)
    frame = serializers.IntegerField(required=False)
    search = serializers.UUIDField(
        required=False, help_text="An earlier search, whose query is run with these filters."
    )
    repeat = serializers.UUIDField(required=False)
    refine = serializers.UUIDField(
        required=False, help_text="An earlier search, to run again with its verdicts."
    )
    hit = id_field(required=False, help_text="A hit, to be the query under its search's filters.")
    track = serializers.UUIDField(
        required=False, help_text="A track, whose person is sought in all but its own stretch."
    )
    box = BoxField(required=False, help_text="X,Y,W,H. Without it, the whole picture.")
    any_orientation = serializers.BooleanField(required=False, allow_null=True)
    profile = ProfileField(required=False)
    limit = serializers.IntegerField(required=False, min_value=1, max_value=HIGHEST_LIMIT)
    case = _several(id_field(), "Without any, all of your cases.")
    camera = _several(serializers.CharField(allow_blank=True), "Only these cameras.")
    in_video = _several(id_field(), "Only these videos.")
    to = _text("ISO 8601.")
    exclude = _several(serializers.CharField(allow_blank=True), "TIME/TIME")
    time_zone = _text("For times with no offset. Needed only if the cases differ in theirs.")
    day_from = _text("HH:MM, in the zone of each video's case.")
    day_to = _text("HH:MM, which may be past midnight.")

    def get_fields(self) -> dict[str, serializers.Field]:
        return {**super().get_fields(), "from": _text("ISO 8601.")}

    def validate_time_zone(self, name: str | None) -> str | None:
        return name and parsed(check_zone, name)

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        attrs = {name: value for name, value in attrs.items() if value is not None}
        origins = [name for name in ORIGINS if name in attrs]
        if len(origins) != 1:
            message = "Give exactly one of: image, video with frame, search, refine, hit or track."
            raise ValidationError({"image": [message]})
        if ("video" in attrs) != ("frame" in attrs):
            raise ValidationError({"frame": ["A video and a frame number go together."]})
        if "track" in attrs and "box" in attrs:
            raise ValidationError({"box": ["A track gives its own boxes."]})
        (origin,) = origins
        search = SearchJob(created_by=self.context["request"].user)
        try:
            earlier = self._take_query(search, origin, attrs)
            for name in (*SETTINGS, "box"):
                setattr(search, name, attrs.get(name, getattr(search, name)))
            cases = self._take_filters(search, earlier, origin != "search", attrs)
            if search.examples and search.profile == "paper":
                taught = "verdicts" if search.verdicts else "the several views of a track"
                raise FilterError(origin, f"The paper profile cannot learn from {taught}.")
            pixels = _pixels(search, origin, attrs)
            search.box = check_query(pixels, search.box)
        except FilterError as error:
            raise ValidationError({error.field: [str(error)]}) from error
        except QueryError as error:
            raise ValidationError(
                {"track" if origin == "track" else "box": [str(error)]}
            ) from error
        return {"search": search, "cases": cases, "image": attrs.get("image")}

    def _take_query(
        self, search: SearchJob, origin: str, attrs: dict[str, Any]
    ) -> SearchJob | None:
        """Set the query, and give the earlier search that it comes from."""
        user, earlier = self.context["request"].user, None
        if origin == "video":
            search.video = get_object_or_404(videos_of(user), pk=attrs["video"])
            search.frame, search.query_case = attrs["frame"], search.video.case
        elif origin == "hit":
            hit = get_object_or_404(hits_of(user), pk=attrs["hit"])
            search.video, search.query_case = hit.video, hit.video.case
            search.frame, search.box = hit.frame, hit.box
            earlier = hit.search
            _copy(earlier, search, SETTINGS)
        elif origin == "track":
            _take_track(search, require_done(get_object_or_404(tracks_of(user), pk=attrs["track"])))
        elif origin != "image":
            earlier = get_object_or_404(searches_of(user), pk=attrs[origin])
            _copy(earlier, search, QUERY + SETTINGS)
            if origin == "refine":
                search.refines, search.examples = earlier, choose_examples(earlier)
                if not search.verdicts:
                    raise FilterError(origin, "Confirm or reject at least one sighting first.")
            if search.own_frames and list(attrs.get("box", search.box)) != search.box:
                _leave_track(search)
        return earlier

    def _take_filters(
        self, search: SearchJob, earlier: SearchJob | None, inherit: bool, attrs: dict[str, Any]
    ) -> list[Case]:
        """Set the filters, and give the cases to search."""
        cases: QuerySet[Case] = cases_of(self.context["request"].user)
        if asked := set(attrs.get("case", ())):
            cases = cases.filter(pk__in=asked)
            if len(cases) < len(asked):
                raise NotFound("No Case matches the given query.")
        elif earlier:
            cases = earlier.cases.all()
        scope, dates = Scope(list(cases)), DateFilter()
        if earlier and inherit:
            dates, search.time_zone = earlier.dates, earlier.time_zone
            if not asked:
                _copy(earlier, search, ("cameras", "in_videos"))
        if "camera" in attrs:
            search.cameras = sorted(set(attrs["camera"]) - {""})
            scope.require("camera", "camera", search.cameras)
        if "in_video" in attrs:
            search.in_videos = sorted(set(attrs["in_video"]))
            scope.require("in_video", "pk", search.in_videos)
        zone = scope.zone
        if name := attrs.get("time_zone"):
            search.time_zone, zone = name, ZoneInfo(name)
        search.dates = read_dates(attrs, zone, dates)
        return list(cases)

    def create(self, validated_data: dict[str, Any]) -> SearchJob:
        search = validated_data["search"]
        if upload := validated_data["image"]:
            with receiving() as receive:
                image = receive(upload.name, upload)
                search.image_sha256 = image.sha256
                image.keep(search.image_path)
        with transaction.atomic():
            search.save(force_insert=True)
            search.cases.set(validated_data["cases"])
            record_search(search.created_by, "searched", search)
            search.enqueue()
        return search


def _take_track(search: SearchJob, track: Track) -> None:
    video, (best, *others) = track.video, query_views(track)
    search.track, search.video, search.query_case = track, video, video.case
    search.frame, search.box = best["frame"], best["box"]
    as_example = {"video": video.pk, "verdict": Sighting.Verdict.CONFIRMED.value, "is_view": True}
    search.examples = [view | as_example for view in others]
    search.own_frames = own_frames(track, load_survey(video).times)


def _leave_track(search: SearchJob) -> None:
    """Another box is another query, which the person's views and stretch have no part in."""
    search.track = search.own_frames = None
    search.examples = [example for example in search.examples if not example.get("is_view")]


def _copy(earlier: SearchJob, search: SearchJob, names: tuple[str, ...]) -> None:
    for name in names:
        setattr(search, name, getattr(earlier, name))


def _pixels(search: SearchJob, origin: str, attrs: dict[str, Any]) -> np.ndarray:
    try:
        return decode_upload(attrs["image"]) if origin == "image" else query_pixels(search)
    except (ValueError, NoSuchFrame, UnreadableMedia) as error:
        raise FilterError("frame" if origin == "video" else origin, str(error)) from error
