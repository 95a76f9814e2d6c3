"""Checks requests to follow someone and to add to a track."""

import hashlib
from collections.abc import Sequence
from typing import Any

from django.core.files.uploadedfile import UploadedFile
from django.db import transaction
from django.shortcuts import get_object_or_404
from rest_framework import serializers
from rest_framework.exceptions import ValidationError

from indexing.api.fields import id_field
from indexing.cases.access import videos_of, visits_of
from indexing.footage.frames import NoSuchFrame, load_survey, require_frame, require_survey
from indexing.footage.visits import visit_under
from indexing.models import Video, Visit
from indexing.storage import printable
from indexing.tracking.mot_format import MOST_BYTES, BadDetections, read_detections
from search.access import hits_of
from search.api.search_requests import BoxField
from search.models import GivenDetections, Track
from search.tracks.additions import open_visit
from search.tracks.services import keep_detections

PLACE = {"video", "frame", "box"}


class DetectionsSerializer(serializers.Serializer):
    detections = serializers.FileField(
        required=False, help_text="MOTChallenge text from a person detector, for a moving camera."
    )


class TrackRequestSerializer(DetectionsSerializer):
    """Whatever is in a case that is not the user's gets the same 404 as what does not exist."""

    hit = id_field(required=False, help_text="A sighting, whose wearer is to be followed.")
    visit = id_field(required=False, help_text="A visit, which is opened at once.")
    video = id_field(required=False)
    frame = serializers.IntegerField(required=False)
    box = BoxField(required=False, help_text="X,Y,W,H: round the person, or something they wear.")

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        user = self.context["request"].user
        upload, visit = attrs.pop("detections", None), None
        if attrs.keys() == {"hit"}:
            hit = get_object_or_404(hits_of(user), pk=attrs["hit"])
            video, frame, box, visit = hit.video, hit.frame, hit.box, hit.visit
        elif attrs.keys() == {"visit"}:
            visit = get_object_or_404(visits_of(user), pk=attrs["visit"])
            video, frame, box = visit.video, visit.frame, visit.box
        elif attrs.keys() == PLACE:
            video = get_object_or_404(videos_of(user), pk=attrs["video"])
            frame, box = attrs["frame"], list(attrs["box"])
        else:
            message = "Give either a hit, or a visit, or a video, a frame and a box."
            raise ValidationError({"hit": [message]})
        if video.is_stills:
            message = "People can be followed only through video, and these are still pictures."
            raise ValidationError({"video" if "video" in attrs else min(attrs): [message]})
        _check_place(video, frame, box)
        time = round(float(load_survey(video).times[frame]), 6)
        track = Track(created_by=user, video=video, frame=frame, revision=video.revision)
        track.time, track.box = time, box
        visit = None if upload else visit or visit_under(video, frame, box)
        return {"track": track, "given": read_upload(track, upload), "visit": visit}

    @transaction.atomic
    def create(self, validated_data: dict[str, Any]) -> Track:
        track, visit = validated_data["track"], validated_data["visit"]
        track.save(force_insert=True)
        details: dict[str, Any] = keep_detections(track, validated_data["given"])
        # It may just have gone with its index.
        if visit and Visit.objects.filter(pk=visit.pk).exists():
            open_visit(track, visit)
            details["visit"] = visit.pk
        else:
            track.enqueue()
        track.log(track.created_by, "followed", frame=track.frame, **details)
        return track


class JoinSerializer(serializers.Serializer):
    visit = id_field(required=False)
    track = serializers.UUIDField(required=False)

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        if len(attrs) != 1:
            raise ValidationError({"visit": ["Give either a visit or a track."]})
        return attrs


class ExtendSerializer(serializers.Serializer):
    frame = serializers.IntegerField()
    box = BoxField(help_text="X,Y,W,H: round the person.")
    by_hand = serializers.BooleanField(default=False, help_text="Take no visit, only the box.")

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        _check_place(self.context["video"], attrs["frame"], attrs["box"])
        return attrs


def _check_place(video: Video, frame: int, box: Sequence[float]) -> None:
    try:
        require_frame(video, frame)
    except NoSuchFrame as error:
        raise ValidationError({"frame": [str(error)]}) from error
    x, y, width, height = box
    if not (-width < x < (video.width or 0) and -height < y < (video.height or 0)):
        size = f"{video.width} x {video.height} pixels"
        raise ValidationError({"box": [f"The box lies outside the picture, which is {size}."]})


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
