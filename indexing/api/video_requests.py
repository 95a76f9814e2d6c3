"""The shapes in which the API takes footage, and requests about it."""

from typing import Any, cast

import numpy as np
from django.core.files.uploadedfile import UploadedFile
from rest_framework import serializers

from indexing.api.fields import (
    ChosenCaseSerializer,
    ProfileField,
    RecordingTimeField,
    parsed,
    validated,
)
from indexing.cases.services import zone_of_arrivals
from indexing.engine.profiles import SETTINGS
from indexing.footage import library
from indexing.footage.uploads import MOST_FILES, decode_upload
from indexing.media.limits import MAX_FRAMES
from indexing.models import (
    CAMERA_LENGTH,
    DEFAULT_PROFILE,
    FOLDER_LENGTH,
    Forest,
)


class RateField(serializers.FloatField):
    def __init__(self) -> None:
        super().__init__(required=False, allow_null=True, help_text="0 means every frame.")

    def to_internal_value(self, data: Any) -> float:
        return parsed(library.check_rate, super().to_internal_value(data))


class IndexingSerializer(serializers.Serializer):
    profile = ProfileField(default=DEFAULT_PROFILE)
    samples_per_second = RateField()

    def get_fields(self) -> dict[str, serializers.Field]:
        return super().get_fields() | {
            name: (serializers.IntegerField if setting.kind is int else serializers.FloatField)(
                required=False, help_text=setting.meaning
            )
            for name, setting in SETTINGS.items()
        }

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        attrs["settings"] = parsed(library.take_settings, attrs, attrs["profile"])
        return attrs


class UploadSerializer(ChosenCaseSerializer, IndexingSerializer):
    file = serializers.ListField(
        child=serializers.FileField(allow_empty_file=True),
        default=list,
        help_text="One video, or one or more stills.",
    )
    upload = serializers.ListField(
        child=serializers.CharField(),
        default=list,
        max_length=MOST_FILES,
        help_text="Ids of finished uploads, in place of `file`.",
    )
    sidecar = serializers.ListField(
        child=serializers.FileField(allow_empty_file=True),
        default=list,
        help_text="XMP, JSON, XML or SRT files that give the time of a file of the same name.",
    )
    sidecar_upload = serializers.ListField(
        child=serializers.CharField(),
        default=list,
        max_length=MOST_FILES,
        help_text="Ids of finished uploads, in place of `sidecar`.",
    )
    name = serializers.CharField(max_length=255, default="", allow_blank=True)
    folder = serializers.CharField(
        max_length=FOLDER_LENGTH,
        default="",
        allow_blank=True,
        help_text="Where the file or the stills lay, such as disc/cam1.",
    )
    camera = serializers.CharField(max_length=CAMERA_LENGTH, default="", allow_blank=True)
    recorded = RecordingTimeField()

    def to_internal_value(self, data: Any) -> dict[str, Any]:
        case = validated(ChosenCaseSerializer, data, self.context).get("case")
        cast(dict, self.context)["zone"] = zone_of_arrivals(self.context["request"].user, case)
        return super().to_internal_value(data)

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        if bool(attrs["file"]) == bool(attrs["upload"]):
            raise serializers.ValidationError({"file": ["Send either files or ids of uploads."]})
        if len(attrs["file"] or attrs["upload"]) > 1 and not attrs["name"]:
            raise serializers.ValidationError({"name": ["Give the folder of stills a name."]})
        return super().validate(attrs)


class PictureSerializer(serializers.Serializer):
    image = serializers.FileField()

    def validate_image(self, upload: UploadedFile) -> np.ndarray:
        return parsed(decode_upload, upload)


class PreviewSerializer(serializers.Serializer):
    size = serializers.IntegerField(
        required=False, min_value=16, max_value=8192, help_text="Longest side of a JPEG preview."
    )


class ViewingSerializer(serializers.Serializer):
    encoded = serializers.BooleanField(
        default=False, help_text="Newly encoded pieces, which play through damage."
    )


class FrameRangeSerializer(ViewingSerializer):
    first = serializers.IntegerField(
        default=0, min_value=0, max_value=MAX_FRAMES, help_text="The first frame to list."
    )
    count = serializers.IntegerField(
        default=MAX_FRAMES, min_value=0, max_value=MAX_FRAMES, help_text="The most frames to list."
    )


class VideoFilterSerializer(ChosenCaseSerializer):
    camera = serializers.CharField(default="", allow_blank=True)
    search = serializers.CharField(default="", allow_blank=True, help_text="In path or camera.")
    status = serializers.ChoiceField(
        Forest.Status.choices, default="", allow_blank=True, help_text="`failed` has `cancelled`."
    )


class CorrectionSerializer(serializers.Serializer):
    """Both null removes the correction."""

    shown = RecordingTimeField(required=True, help_text="What the recorder's clock showed.")
    actual = RecordingTimeField(required=True, help_text="What the time really was then.")
