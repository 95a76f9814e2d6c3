"""Checks a request for a search, and queues it."""

from typing import Any

import numpy as np
from django.db import transaction
from rest_framework import serializers
from rest_framework.exceptions import ValidationError

from indexing.frames import NoSuchFrame, frame_pixels
from indexing.media.errors import UnreadableMedia
from indexing.models import Video
from indexing.serializers import ProfileField, TimeField, decode_upload, parsed
from indexing.storage import receiving
from search.boxes import parse_box
from search.engine.boxes import QueryError, check_query
from search.models import HIGHEST_LIMIT, SearchJob
from search.pictures import query_pixels
from search.ranges import DateFilter, parse_range

# What a search takes over from the earlier one that it repeats, unless the request says otherwise.
INHERITED = ("image_sha256", "video", "frame", "box", "any_orientation", "profile", "limit")


class BoxField(serializers.CharField):
    def to_internal_value(self, data: Any) -> Any:
        return parsed(parse_box, data)


class SearchRequestSerializer(serializers.Serializer):
    image = serializers.FileField(required=False)
    video = serializers.PrimaryKeyRelatedField(queryset=Video.objects.all(), required=False)
    frame = serializers.IntegerField(required=False)
    search = serializers.PrimaryKeyRelatedField(
        source="earlier",
        queryset=SearchJob.objects.all(),
        pk_field=serializers.UUIDField(),
        required=False,
        help_text="An earlier search, whose query is run again with these dates.",
    )
    box = BoxField(required=False, help_text="X,Y,W,H. Without it, the whole picture.")
    any_orientation = serializers.BooleanField(required=False, allow_null=True)
    profile = ProfileField(required=False)
    limit = serializers.IntegerField(required=False, min_value=1, max_value=HIGHEST_LIMIT)
    to = TimeField(source="to_time", end=True)
    exclude = serializers.ListField(
        source="excluded",
        child=serializers.CharField(allow_blank=True),
        required=False,
        help_text="TIME/TIME",
    )

    def get_fields(self) -> dict[str, serializers.Field]:
        return {**super().get_fields(), "from": TimeField(source="from_time")}

    def validate_exclude(self, texts: list[str]) -> list[list[str]]:
        ranges = [parsed(parse_range, text) for text in texts if text]
        return [[start.isoformat(), end.isoformat()] for start, end in ranges]

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        attrs = {name: value for name, value in attrs.items() if value is not None}
        try:
            DateFilter(attrs.get("from_time"), attrs.get("to_time"))
        except ValueError as error:
            raise ValidationError({"to": [str(error)]}) from error
        if sum(name in attrs for name in ("image", "video", "earlier")) != 1:
            message = "Give exactly one of: an image, a video with a frame, or an earlier search."
            raise ValidationError({"image": [message]})
        if ("video" in attrs) != ("frame" in attrs):
            raise ValidationError({"frame": ["A video and a frame number go together."]})
        if earlier := attrs.get("earlier"):
            attrs = {name: getattr(earlier, name) for name in INHERITED} | attrs
        pixels = _pixels(attrs)
        try:
            attrs["box"] = check_query(pixels, attrs.get("box"))
        except QueryError as error:
            raise ValidationError({"box": [str(error)]}) from error
        return attrs

    def create(self, validated_data: dict[str, Any]) -> SearchJob:
        upload = validated_data.pop("image", None)
        search = SearchJob(**validated_data)
        if upload:
            with receiving() as receive:
                image = receive(upload.name, upload)
                search.image_sha256 = image.sha256
                image.keep(search.image_path)
        with transaction.atomic():
            search.save(force_insert=True)
            search.enqueue()
        return search


def _pixels(attrs: dict[str, Any]) -> np.ndarray:
    field = "search" if "earlier" in attrs else "image" if "image" in attrs else "frame"
    try:
        if field == "search":
            return query_pixels(attrs["earlier"])
        if field == "image":
            return decode_upload(attrs["image"])
        return frame_pixels(attrs["video"], attrs["frame"])
    except (ValueError, NoSuchFrame, UnreadableMedia) as error:
        raise ValidationError({field: [str(error)]}) from error
