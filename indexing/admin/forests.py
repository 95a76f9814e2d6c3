"""Forests in Django's admin: their shape, and which patches of a frame they hold."""

from typing import Any

import numpy as np
from django.contrib import admin
from django.core.exceptions import PermissionDenied
from django.db.models import QuerySet
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404
from django.template.defaultfilters import filesizeformat
from django.urls import URLPattern, path

from indexing.admin.mixins import ReadOnly
from indexing.cases import audit
from indexing.cases.access import videos_of
from indexing.engine.profiles import SETTINGS, make_profile
from indexing.engine.segment import AnySegment, DamagedSegment, open_segment
from indexing.footage.frames import frame_pixels
from indexing.media.errors import UnreadableMedia
from indexing.media.pictures import encode_picture
from indexing.models import Forest, VisitIndex

FOREST_FIELDS = ("profile", "status", "samples_per_second", "patch_count", "size_on_disk")
PICTURE_SIDE = 2400


class ShownIndex(ReadOnly):
    @admin.display(ordering="size")
    def size_on_disk(self, index: Forest | VisitIndex) -> str:
        return filesizeformat(index.size)


class ForestInline(ShownIndex, admin.TabularInline):
    model = Forest
    fields = readonly_fields = (*FOREST_FIELDS, "finished", "error")
    show_change_link = True


@admin.register(Forest)
class ForestAdmin(ShownIndex, admin.ModelAdmin):
    list_display = ("video", *ForestInline.fields)
    fields = (*list_display, "trained_with", "format_version", "created")
    list_filter = ("status", "profile", "samples_per_second")
    list_select_related = ("video",)
    search_fields = ("video__name__mentions", "video__camera__mentions")

    def get_queryset(self, request: HttpRequest) -> QuerySet[Forest]:
        return Forest.objects.filter(video__in=videos_of(request.user))

    def trained_with(self, forest: Forest) -> str:
        profile = vars(make_profile(forest.profile, forest.settings))
        return ", ".join(f"{name} {profile[name]}" for name in SETTINGS if name in profile)

    def get_urls(self) -> list[URLPattern]:
        view = self.admin_site.admin_view(self.patches_picture)
        picture = path("<int:pk>/patches/<int:frame>/", view, name="indexing_forest_patches")
        return [picture, *super().get_urls()]

    def render_change_form(
        self, request: HttpRequest, context: dict[str, Any], *args: Any, **kwargs: Any
    ) -> HttpResponse:
        from indexing.engine.inspection import shape_of

        forest, asked = context["original"], request.GET.get("frame", "")
        frame = int(asked[:9]) if asked.isdecimal() else (forest.video.frame_count or 0) // 2
        try:
            segment, sample = _nearest_sample(forest, frame)
        except (DamagedSegment, Http404) as error:
            context["problem"] = error
        else:
            context |= {"shape": shape_of(segment), "frame": int(segment.frames[sample])}
            context |= {"held": segment.patch_count, "segments": forest.segments.count()}
        return super().render_change_form(request, context, *args, **kwargs)

    def patches_picture(self, request: HttpRequest, pk: int, frame: int) -> HttpResponse:
        from indexing.engine.inspection import draw_patches

        forest = get_object_or_404(self.get_queryset(request), pk=pk)
        if not self.has_view_permission(request, forest):
            raise PermissionDenied
        try:
            segment, sample = _nearest_sample(forest, min(frame, 2**31))
            pixels = frame_pixels(forest.video, int(segment.frames[sample]))
        except (DamagedSegment, UnreadableMedia) as error:
            raise Http404(str(error)) from error
        audit.record_video(request.user, "viewed", forest.video)
        picture = encode_picture(draw_patches(pixels, segment, sample), "png", PICTURE_SIDE)
        return HttpResponse(picture, content_type="image/png")


def _nearest_sample(forest: Forest, frame: int) -> tuple[AnySegment, int]:
    """The segment that answers for `frame`, and the nearest sample that it stores whole."""
    row = forest.segments.filter(first_frame__lte=frame).last() or forest.segments.first()
    if row is None:
        raise Http404("nothing has been indexed")
    segment = open_segment(forest.folder / row.file_name)
    return segment, int(np.where(segment.whole, abs(segment.frames - frame), np.inf).argmin())
