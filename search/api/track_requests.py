"""Checks a request to follow someone, and queues it."""

import hashlib
from typing import Any

from django.core.files.uploadedfile import UploadedFile
from django.db import transaction
from django.shortcuts import get_object_or_404
from rest_framework import serializers
from rest_framework.exceptions import ValidationError

from indexing.api.fields import id_field
from indexing.cases.access import videos_of
from indexing.footage.frames import NoSuchFrame, load_survey, require_frame, require_survey
from indexing.storage import printable
from indexing.tracking.mot_format import MOST_BYTES, BadDetections, read_detections
from search.access import hits_of
from search.api.search_requests import BoxField
from search.models import GivenDetections, Track
from search.tracks.services import keep_detections

PLACE = {"video", "frame", "box"}


class DetectionsSerializer(serializers.Serializer):
    detections = serializers.FileField(
        required=False, help_text="MOTChallenge text from a person detector, for a moving camera."
    )


class TrackRequestSerializer(DetectionsSerializer):
    """Whatever is in a case that is not the user's gets the same 404 as what does not exist."""

    hit = id_field(required=False, help_text="A sighting, whose wearer is to be followed.")
    video = id_field(required=False)
    frame = serializers.IntegerField(required=False)
    box = BoxField(required=False, help_text="X,Y,W,H: round the person, or something they wear.")

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        user = self.context["request"].user
        upload = attrs.pop("detections", None)
        if attrs.keys() == {"hit"}:
            hit = get_object_or_404(hits_of(user), pk=attrs["hit"])
            video, frame, box = hit.video, hit.frame, hit.box
        elif attrs.keys() == PLACE:
            video = get_object_or_404(videos_of(user), pk=attrs["video"])
            frame, box = attrs["frame"], list(attrs["box"])
        else:
            raise ValidationError({"hit": ["Give either a hit, or a video, a frame and a box."]})
        if video.is_stills:
            message = "People can be followed only through video, and these are still pictures."
            raise ValidationError({"hit" if "hit" in attrs else "video": [message]})
        try:
            require_frame(video, frame)
        except NoSuchFrame as error:
            raise ValidationError({"frame": [str(error)]}) from error
        x, y, width, height = box
        if not (-width < x < (video.width or 0) and -height < y < (video.height or 0)):
            size = f"{video.width} x {video.height} pixels"
            raise ValidationError({"box": [f"The box lies outside the picture, which is {size}."]})
        time = round(float(load_survey(video).times[frame]), 6)
        track = Track(created_by=user, video=video, frame=frame, revision=video.revision)
        track.time, track.box = time, box
        return {"track": track, "given": read_upload(track, upload)}

    @transaction.atomic
    def create(self, validated_data: dict[str, Any]) -> Track:
        track = validated_data["track"]
        track.save(force_insert=True)
        details = keep_detections(track, validated_data["given"])
        track.log(track.created_by, "followed", frame=track.frame, **details)
        track.enqueue()
        return track


def read_upload(track: Track, upload: UploadedFile | None) -> GivenDetections | None:
    """Also notes the file's name and hash on the track. Saves nothing."""
    if upload is None:
        return None
    content = upload.read(MOST_BYTES + 1)
    try:
        detections = read_detections(content, require_survey(track.video))
    except BadDetections as error:
        raise ValidationError({"detections": [str(error)]}) from error
    track.detections_name = printable(upload.name or "")
    track.detections_sha256 = hashlib.sha256(content).hexdigest()
    return GivenDetections.of(track, detections)
