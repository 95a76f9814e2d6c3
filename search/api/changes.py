"""The REST API for "When did this change?"."""

from datetime import datetime
from typing import TYPE_CHECKING, Any

from drf_spectacular.utils import extend_schema, extend_schema_field
from rest_framework import serializers
from rest_framework.exceptions import ValidationError
from rest_framework.generics import get_object_or_404
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.utils.urls import replace_query_param
from rest_framework.views import APIView

from indexing.api.fields import link, numbers, parsed, validated
from indexing.api.visit_serializers import VisitSerializer
from indexing.boxes import Box, parse_box
from indexing.cases.access import videos_of
from indexing.footage.frames import NoSuchFrame, require_frame, require_survey
from indexing.models import Video
from indexing.times.parsing import in_zone
from search.changes.parameters import (
    LONGEST_STAY,
    SHORTEST_STAY,
    SMALLEST_SIDE,
    USUAL_STAY,
    ChangeKind,
)
from search.places.cursors import PageCursor

if TYPE_CHECKING:
    from search.places.footage import Unexamined
    from search.places.pages import ChangesPage
    from search.places.people import NearVisit
    from search.places.series import Change, Glimpse

CHANGE_KINDS = [kind.value for kind in ChangeKind]
PICTURE_SIDE = 1920
LEAD_IN = 2.0  # seconds that are played before a change
PATH_ROWS = 60

clock_field = extend_schema_field(serializers.DateTimeField(allow_null=True))


class PlaceQuestionSerializer(serializers.Serializer):
    box = serializers.CharField(help_text="X,Y,W,H.")
    frame = serializers.IntegerField(default=0, help_text="One that shows the view well.")
    camera = serializers.BooleanField(default=False, help_text="Look in all its camera's footage.")
    stay = serializers.IntegerField(
        default=USUAL_STAY,
        min_value=SHORTEST_STAY,
        max_value=LONGEST_STAY,
        help_text="Seconds for which the place must be seen in each state.",
    )
    cursor = serializers.CharField(required=False, help_text="From `next`.")

    def validate_box(self, text: str) -> Box:
        """The part of it that is in the picture."""
        x, y, width, height = parsed(parse_box, text)
        video = self.context["video"]
        left, top = max(x, 0), max(y, 0)
        width, height = min(x + width, video.width) - left, min(y + height, video.height) - top
        if min(width, height) <= 0:
            raise ValidationError(
                f"The box is outside the {video.width} by {video.height} picture."
            )
        if min(width, height) < SMALLEST_SIDE:
            raise ValidationError(
                f"The box is too small to watch. Make it at least {SMALLEST_SIDE} pixels each way."
            )
        return left, top, width, height

    def validate_frame(self, frame: int) -> int:
        try:
            require_frame(self.context["video"], frame)
        except NoSuchFrame as error:
            raise ValidationError(str(error)) from error
        return frame

    def validate_camera(self, is_wanted: bool) -> bool:
        if is_wanted and not self.context["video"].camera:
            raise ValidationError("This video names no camera. Give it one in the library.")
        return is_wanted

    def validate_cursor(self, text: str) -> PageCursor:
        return parsed(PageCursor.parse, text)


class GlimpseSerializer(serializers.Serializer):
    video = serializers.IntegerField(source="video.pk")
    source = serializers.CharField(source="video.name")  # type: ignore[assignment]
    width = serializers.IntegerField(source="video.width")
    height = serializers.IntegerField(source="video.height")
    frame = serializers.IntegerField()
    time = serializers.FloatField()
    recorded = serializers.SerializerMethodField(help_text="As corrected.")
    box = numbers()
    picture = serializers.SerializerMethodField(help_text="Of the whole frame.")

    @clock_field
    def get_recorded(self, glimpse: "Glimpse") -> datetime | None:
        return _on_clock(glimpse.video, glimpse.time)

    @extend_schema_field(serializers.URLField())
    def get_picture(self, glimpse: "Glimpse") -> str:
        address = link(self, "api:video-frame", glimpse.video.pk, glimpse.frame)
        return f"{address}?size={PICTURE_SIDE}"


class NearVisitSerializer(serializers.Serializer):
    visit = VisitSerializer()
    distance = serializers.FloatField(help_text="Pixels from its box to the change, on `frame`.")
    frame = serializers.IntegerField(help_text="On which it was nearest.")
    recorded = serializers.SerializerMethodField(help_text="Of that frame.")

    @clock_field
    def get_recorded(self, near: "NearVisit") -> datetime | None:
        return _on_clock(near.visit.video, near.time)


class PlaceChangeSerializer(serializers.Serializer):
    kind = serializers.ChoiceField(CHANGE_KINDS, help_text="“appeared” and “went” are guesses.")
    before = GlimpseSerializer(help_text="The place as it was last seen.")
    after = GlimpseSerializer(help_text="As it was first seen afterwards.")
    page = serializers.SerializerMethodField(help_text="Plays the moment.")
    near = NearVisitSerializer(many=True, source="company.nearest")
    near_count = serializers.IntegerField(source="company.number", help_text="Unlisted ones too.")
    near_known = serializers.BooleanField(
        source="company.is_known", help_text="False if that time's visits are not all indexed."
    )

    @extend_schema_field(serializers.URLField())
    def get_page(self, change: "Change") -> str:
        video, _, time, box = change.before
        place = f"t={max(time - LEAD_IN, 0):.3f}&box={','.join(str(round(n)) for n in box)}"
        return f"{link(self, 'frontend:video', video.pk)}?{place}&play=1"


class UnexaminedSerializer(serializers.Serializer):
    video = serializers.IntegerField(source="video.pk")
    source = serializers.CharField(source="video.name")  # type: ignore[assignment]
    span = serializers.ListField(
        child=serializers.FloatField(), allow_null=True, help_text="Its start and end, if known."
    )
    recorded = serializers.SerializerMethodField(help_text="Of its start.")
    reason = serializers.CharField()

    @clock_field
    def get_recorded(self, gap: "Unexamined") -> datetime | None:
        return _on_clock(gap.video, gap.span[0] if gap.span else 0)


class ChangesPageSerializer(serializers.Serializer):
    results = PlaceChangeSerializer(many=True, source="changes")
    view_changes = PlaceChangeSerializer(
        many=True, help_text="The whole picture changed, so the place could not be compared."
    )
    unexamined = UnexaminedSerializer(many=True, help_text="No change is ruled out in these.")
    seconds_examined = serializers.FloatField(help_text="On this page.")
    seconds_unrecorded = serializers.FloatField(help_text="In pauses, and between files.")
    has_detail = serializers.BooleanField(
        help_text="False if the box was plain throughout, which rules out only things with edges."
    )
    smallest_thing = serializers.IntegerField(help_text="Pixels. Smaller ones go unnoticed.")
    progress = serializers.FloatField()
    next = serializers.SerializerMethodField(help_text="Follow it, even from an empty page.")

    @extend_schema_field(serializers.URLField(allow_null=True))
    def get_next(self, page: "ChangesPage") -> str | None:
        here = self.context["request"].build_absolute_uri()
        return replace_query_param(here, "cursor", str(page.next)) if page.next else None


class ChangesView(APIView):
    @extend_schema(parameters=[PlaceQuestionSerializer], responses=ChangesPageSerializer)
    def get(self, request: Request, pk: int) -> Response:
        """When something in a box appeared or went, a few hours of footage to a page."""
        from search.places.pages import StaleCursor, find_changes  # which loads numba
        from search.places.series import PlaceQuestion

        video = get_object_or_404(videos_of(request.user).select_related("case"), pk=pk)
        if video.is_stills:
            raise ValidationError({"detail": "Changes are found in video, and these are stills."})
        require_survey(video)
        asked = validated(PlaceQuestionSerializer, request.query_params.dict(), {"video": video})
        question = PlaceQuestion(video, *map(asked.__getitem__, ("frame", "box", "camera", "stay")))
        try:
            page = find_changes(request.user, question, asked.get("cursor"))
        except StaleCursor as error:
            raise ValidationError({"cursor": [str(error)]}) from error
        context: dict[str, Any] = {"request": request, "path_rows": PATH_ROWS}
        return Response(ChangesPageSerializer(page, context=context).data)


def _on_clock(video: Video, seconds: float) -> datetime | None:
    return in_zone(video.clock_time(seconds), video.case.zone)
