"""Has the admin say what deleting footage would take from searches and subjects."""

from collections.abc import Iterable
from typing import Any

from django.contrib import admin
from django.http import HttpRequest

from indexing.admin.footage import VideoAdmin
from indexing.models import Video
from search.retention import consequences


@admin.register(Video)
class VideoDeletionAdmin(VideoAdmin):
    def get_deleted_objects(
        self, objs: Iterable[Video], request: HttpRequest
    ) -> tuple[list[Any], dict[str, int], set[str], list[str]]:
        # Django would list every segment and sighting, and ask for the right to delete each.
        told = {video: consequences.of_video(request.user, video) for video in objs}
        lists = [part for video, each in told.items() for part in (str(video), each.goes)]
        refusals = sorted({each.refusal for each in told.values()} - {""})
        return lists, {"videos": len(told)}, set(), refusals
